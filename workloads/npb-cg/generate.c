#include <math.h>
#include <string.h>

#include "../common/nas-random.h"
#include "matrix.h"

enum { MAX_VECTOR_ENTRIES = 16 };

// Panels are as narrow as leaves about this many entries a segment; shorter loops cost more than they save.
// The widest panel, of class C, has 21,429 columns.
enum { SEGMENT_ENTRIES = 40 };

typedef struct SparseVector SparseVector;

typedef struct Entry {
  int position;
  double value;
  const SparseVector *owner;
  const struct Entry *next_at_position;
} Entry;

struct SparseVector {
  int count;
  double weight;
  Entry entries[MAX_VECTOR_ENTRIES];
};

// How far a segment is filled.
typedef struct {
  uint32_t length;
  int last_column;
} Cursor;

static Entry *find_entry(SparseVector *vector, int position) {
  for (int i = 0; i < vector->count; i++) {
    if (vector->entries[i].position == position) return &vector->entries[i];
  }
  return NULL;
}

static void append_entry(SparseVector *vector, int position, double value, const Entry **at_position) {
  Entry *entry = &vector->entries[vector->count++];
  *entry = (Entry){position, value, vector, at_position[position]};
  at_position[position] = entry;
}

// Draws the sparse vectors. Returns, for each position, the list of the entries that lie there.
static const Entry **draw_vectors(int order, int vector_entries) {
  SparseVector *vectors = nas_allocate(order, sizeof *vectors);
  const Entry **at_position = nas_allocate(order, sizeof *at_position);
  RandomStream stream = random_stream(NAS_SEED, 1);
  int span = 1;
  while (span < order) span *= 2;
  for (int i = 0; i < order; i++) {
    SparseVector *vector = &vectors[i];
    vector->weight = pow(0.1, (double)i / order);
    while (vector->count < vector_entries) {
      double value = random_next(&stream);
      int position = (int)(span * random_next(&stream));
      if (position < order && !find_entry(vector, position))
        append_entry(vector, position, value, at_position);
    }
    if (!find_entry(vector, i)) append_entry(vector, i, 0, at_position);
    find_entry(vector, i)->value = 0.5;
  }
  return at_position;
}

// Only counts, until the matrix has room for values.
static void add_element(Matrix *matrix, Cursor *cursors, int row, int column, double value) {
  long segment = (long)(column / matrix->panel_columns) * matrix->order + row;
  Cursor *cursor = &cursors[segment];
  if (cursor->length == 0 || cursor->last_column != column) *cursor = (Cursor){cursor->length + 1, column};
  if (!matrix->values) return;
  long entry = matrix->segment_starts[segment] + cursor->length - 1;
  matrix->columns[entry] = column % matrix->panel_columns;
  matrix->values[entry] += value;
}

// Going column by column leaves every row sorted, and brings the terms of one element together.
static void add_all_elements(Matrix *matrix, Cursor *cursors, const Entry **at_position, double shift) {
  for (int column = 0; column < matrix->order; column++) {
    add_element(matrix, cursors, column, column, 0.1 - shift);
    for (const Entry *entry = at_position[column]; entry; entry = entry->next_at_position) {
      const SparseVector *vector = entry->owner;
      for (const Entry *other = vector->entries; other < vector->entries + vector->count; other++) {
        add_element(matrix, cursors, other->position, column, vector->weight * entry->value * other->value);
      }
    }
  }
}

static void allocate_entries(Matrix *matrix, const Cursor *cursors, long segments) {
  uint32_t *starts = matrix->segment_starts = nas_allocate(segments + 1, sizeof *starts);
  for (long i = 0; i < segments; i++) {
    starts[i + 1] = starts[i] + (cursors[i].length + GROUP_ENTRIES - 1) / GROUP_ENTRIES * GROUP_ENTRIES;
  }
  matrix->columns = nas_allocate(starts[segments], sizeof *matrix->columns);
  matrix->values = nas_allocate(starts[segments], sizeof *matrix->values);
  // Each thread is the first to touch the rows that it will multiply.
#pragma omp parallel
  for (long panel = 0; panel < matrix->panels; panel++) {
    Range rows = nas_share(matrix->order);
    long first = starts[panel * matrix->order + rows.first], end = starts[panel * matrix->order + rows.end];
    memset(matrix->columns + first, 0, (end - first) * sizeof *matrix->columns);
    memset(matrix->values + first, 0, (end - first) * sizeof *matrix->values);
  }
}

Matrix matrix_generate(int order, int vector_entries, double shift) {
  int panels = 1 + vector_entries * (vector_entries + 1) / SEGMENT_ENTRIES;
  Matrix matrix = {.order = order, .panels = panels, .panel_columns = (order + panels - 1) / panels};
  long segments = (long)matrix.panels * order;
  const Entry **at_position = draw_vectors(order, vector_entries);
  Cursor *cursors = nas_allocate(segments, sizeof *cursors);
  add_all_elements(&matrix, cursors, at_position, shift);
  allocate_entries(&matrix, cursors, segments);
  memset(cursors, 0, segments * sizeof *cursors);
  add_all_elements(&matrix, cursors, at_position, shift);
  return matrix;
}

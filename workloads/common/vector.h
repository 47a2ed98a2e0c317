// Run-time choice of vector code, so that one binary runs on any CPU of its architecture.
//
// A function marked VECTORISED is compiled once per instruction set, and the best copy is chosen when the
// program starts. Mark the functions that hold hot loops, and keep `omp parallel` in their callers. Their
// helpers must be VECTOR_INLINE, or they would be compiled for the baseline alone.
#pragma once

#include <stdlib.h>  // Defines __GLIBC__: the dispatch needs glibc's indirect functions.

#define VECTOR_INLINE static inline __attribute__((always_inline))

#if defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12

#define VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))

static inline const char *vector_name(void) {
  if (__builtin_cpu_supports("x86-64-v4")) return "avx512";
  return __builtin_cpu_supports("x86-64-v3") ? "avx2" : "sse2";
}

#elif defined(__x86_64__) && defined(__GLIBC__)

// Before GCC 12 a copy names a single feature, so the AVX2 one goes without fused multiply-add.
#define VECTORISED __attribute__((target_clones("avx512f", "avx2", "default")))

static inline const char *vector_name(void) {
  if (__builtin_cpu_supports("avx512f")) return "avx512f";
  return __builtin_cpu_supports("avx2") ? "avx2-nofma" : "sse2";
}

#else

#define VECTORISED

static inline const char *vector_name(void) {
#if defined(__aarch64__)
  return "neon";
#else
  return "baseline";
#endif
}

#endif

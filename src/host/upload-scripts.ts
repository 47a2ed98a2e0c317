// Shell that keeps uploads in a host's cache. Both scripts take the arguments DIGEST BYTES.

const LOCATE_UPLOAD = `
folder=\${NODEBENCH_CACHE:-\${XDG_CACHE_HOME:-$HOME/.cache}/nodebench}/uploads
path=$folder/$1`;

/** Prints the file's path if it is there in full. */
export const FIND_UPLOAD = `${LOCATE_UPLOAD}
if [ -x "$path" ] && [ "$(wc -c <"$path")" -eq "$2" ]; then echo "$path"; fi`;

/** Stores stdin and prints its path. A broken connection looks like the end of the input, so the size is checked. */
export const RECEIVE_UPLOAD = `${LOCATE_UPLOAD}
(umask 077 && mkdir -p "$folder")
partial=$(mktemp "$folder/partial.XXXXXXXX")
trap 'rm -f "$partial"' EXIT
trap 'exit 1' HUP TERM PIPE
cat >"$partial"
[ "$(wc -c <"$partial")" -eq "$2" ] || { echo 'what arrived is not the size of the file' >&2; exit 1; }
chmod 755 "$partial"
sync "$partial"
mv -f "$partial" "$path"
echo "$path"`;

# shellcheck shell=bash
# Sourced by bin/sinter. Keeps a class-data archive, from which a JVM maps its classes in place of
# loading them from the jars. A standalone command lists the classes that it loads, and the next
# one archives them. Nothing here may fail a command or write to standard output.
#
# It reads java, jar, home, main and extra, and adds to options.
# shellcheck disable=SC2154

# A dump takes seconds, so it waits until there is something to gain.
MIN_NEW_CLASSES=400
KEPT_ARCHIVES=4

# An archive is code, so nobody but this user and root may be able to replace it.
is_private() {
  local path=$1 above=() open=(-perm -020 -o -perm -002) foreign=(! -user "$EUID" ! -user 0)
  while [ -n "$path" ]; do
    path=${path%/*}
    above+=("${path:-/}")
  done
  local unsafe
  unsafe=$(find "$1" -prune \( "${foreign[@]}" -o "${open[@]}" \) -print &&
    find "${above[@]}" -prune \( "${foreign[@]}" -o \( "${open[@]}" \) ! -perm -1000 \) -print) &&
    [ -z "$unsafe" ]
}

# Sets archive_dir to the folder for this JVM and these jars, and makes it if $1 is "create".
find_archive_dir() {
  local cache=${XDG_CACHE_HOME:-${HOME:+$HOME/.cache}} jvm jars=("$jar" "${jar%/*}"/lib/*.jar) key
  cache=${SINTER_CACHE_DIR-${cache:+$cache/sinter}}
  [ -n "$cache" ] && { [ -d "$cache" ] || [ "$1" = create ]; } || return 1
  case " ${extra[*]-} ${JAVA_TOOL_OPTIONS:-} ${JDK_JAVA_OPTIONS:-}" in
    *-Xshare:* | *SharedArchiveFile* | *ArchiveClassesAtExit* | *LoadedClassList* | *-XX:AOT*) return 1 ;;
  esac
  jvm=$(JAVA_TOOL_OPTIONS='' JDK_JAVA_OPTIONS='' "$java" -Xinternalversion) || return 1
  case $jvm in *"Server VM"*) ;; *) return 1 ;; esac

  for key in "$home"/addons/*.jar; do
    if [ -f "$key" ]; then jars+=("$key"); fi
  done
  key=$({ echo "$jvm" && { stat -Lc '%n %s %Y' "${jars[@]}" || stat -Lf '%N %z %m' "${jars[@]}"; }; } | cksum) ||
    return 1
  archive_dir=$cache/classes-${key%% *}
  if [ ! -d "$archive_dir" ] && [ "$1" = create ]; then
    local existing=$cache
    while [ ! -e "$existing" ]; do existing=$(dirname "$existing"); done
    # Under sudo, the home can be another user's.
    [ -O "$existing" ] || [ -k "$existing" ] || [ "$EUID" != 0 ] || return 1
    (umask 022 && mkdir -p "$archive_dir") || return 1
  fi
  archive_dir=$(CDPATH='' cd -P "$archive_dir" && pwd) || return 1
  # The JVM gives these characters a meaning.
  case $archive_dir in *[:%]*) return 1 ;; esac
  is_private "$archive_dir"
}

# Archives what the commands that have ended loaded, if enough of that is new.
update_archive() {
  local file lists=() own=$archive_dir/$$ heap=(-XX:MaxRAMPercentage=70) option
  for file in "$archive_dir"/[0-9]*.*; do
    local owner=${file##*/}
    if [ ! -f "$file" ] || kill -0 "${owner%%.*}"; then
      continue
    elif [ "${file##*.}" != loaded ]; then
      rm -f "$file"
    # Of two commands that start together, only one gets a list.
    elif mv "$file" "$own.${#lists[@]}.taken"; then
      lists+=("$own.${#lists[@]}.taken")
    fi
  done
  [ ${#lists[@]} -gt 0 ] || return 0
  [ -f "$archive_dir/classes.jsa" ] && [ -f "$archive_dir/classes.txt" ] || : >"$archive_dir/classes.txt"

  # Each line waits for the next, since a killed command can leave its last one incomplete.
  if awk -v least="$MIN_NEW_CLASSES" '
    FILENAME == ARGV[1] { seen[$0]; print; next }
    FNR > 1 && !(last in seen) && last ~ /^([^ @#]+$|@lambda-)/ { seen[last]; print last; new += last !~ /^@/ }
    { last = $0; sub(/ id: [0-9]+$/, "", last) }
    END { exit new < least }' "$archive_dir/classes.txt" "${lists[@]}" >"$own.txt"; then
    # An archive fits only the JVMs that lay their objects out alike.
    for option in ${extra[@]+"${extra[@]}"}; do
      case $option in
        -Xmx* | -XX:MaxRAM* | -XX:?UseCompressed* | -XX:?UseCompactObjectHeaders) heap+=("$option") ;;
        -XX:+UseZGC) heap+=(-XX:-UseCompressedOops) ;;
      esac
    done
    # An empty archive records a failure, so that the next command does not repeat it.
    if ! JAVA_TOOL_OPTIONS='' JDK_JAVA_OPTIONS='' "$java" -Xshare:dump -XX:+UseSerialGC -XX:-UsePerfData "${heap[@]}" \
      -XX:SharedClassListFile="$own.txt" -XX:SharedArchiveFile="$own.jsa" "${main[@]}" </dev/null ||
      ! sync "$own.jsa"; then
      rm -f "$own.jsa" && : >"$own.jsa"
    fi
    chmod 444 "$own.jsa" && mv -f "$own.jsa" "$archive_dir/classes.jsa" && mv -f "$own.txt" "$archive_dir/classes.txt"
    # shellcheck disable=SC2010 # It keeps only names that are a word and a number.
    (cd "$archive_dir/.." && ls -dt classes-[0-9]* | grep -x 'classes-[0-9]*' | tail -n +$((KEPT_ARCHIVES + 1)) | xargs rm -rf)
  fi
  rm -f "$own".*
}

# Adds the options for the archive. If $1 is "learn", it also improves it, now and for next time.
use_archive() {
  if [ "$1" != learn ]; then
    find_archive_dir existing || return 0
  elif ! find_archive_dir create; then
    return 0
  elif [ -w "$archive_dir" ]; then
    (umask 022 && update_archive)
    options+=(-XX:DumpLoadedClassList="$archive_dir/$$.loaded")
  fi
  if [ -s "$archive_dir/classes.jsa" ]; then
    # A JVM that the archive does not fit does without it, and would say so on standard output.
    options+=(-XX:SharedArchiveFile="$archive_dir/classes.jsa" -Xlog:all=off:stdout '-Xlog:all=warning,cds*=off:stderr')
  fi
} >/dev/null 2>&1

# Runs the command in "$@", or else the demo, and archives its classes at once.
archive_classes() {
  find_archive_dir create 2>/dev/null && [ -w "$archive_dir" ] ||
    fail "Cannot keep a class archive. Set SINTER_CACHE_DIR to a directory that only you can write to, and give the JVM no archive options of your own."
  [ $# -gt 0 ] || set -- demo --duration 10s --port 0 --admin-port 0
  # The list is named after a process that will have ended.
  sh -c 'java=$1 folder=$2 && shift 2 && exec "$java" -XX:DumpLoadedClassList="$folder/$$.loaded" "$@"' sh \
    "$java" "$archive_dir" "${options[@]}" ${extra[@]+"${extra[@]}"} "${main[@]}" "$@" || exit
  if [ ! -s "$archive_dir/classes.jsa" ]; then rm -f "$archive_dir/classes.jsa"; fi
  (umask 022 && update_archive) >"$archive_dir/dump.log" 2>&1 || true
  [ -s "$archive_dir/classes.jsa" ] || fail "The JVM could not archive the classes. See $archive_dir/dump.log."
  echo "Archived the classes in $archive_dir/classes.jsa." >&2
}

#!/bin/sh
# Stands in for rustc while Cargo's command is rehearsed. It compiles nothing: it records how each
# crate would be compiled.

previous= name= folder= suffix=
for argument; do
    case $previous in
        --crate-name) name=$argument ;;
        --out-dir) folder=$argument ;;
    esac
    case $argument in
        extra-filename=*) suffix=${argument#*=} ;;
    esac
    previous=$argument
done

# Cargo is only asking about the compiler.
[ -n "$suffix" ] || exec "$@"

# Every dependency has been seen. Failing keeps Cargo from going on to run anything.
[ "$name$suffix" != "$SYCL_REHEARSAL_LAST" ] || exit 1

shift
printf '%s\0' "$PWD" "$@" >"$SYCL_REHEARSAL/$name$suffix.arguments"
cat /proc/$$/environ >"$SYCL_REHEARSAL/$name$suffix.environment"

# A build script is not run again. It repeats what the real one said.
case $name in
    build_script_*)
        cat >"$folder/$name$suffix" <<'END'
#!/bin/sh
cat "$SYCL_REHEARSAL_OF${OUT_DIR#"$SYCL_REHEARSAL"}/../output" || true
END
        chmod +x "$folder/$name$suffix"
        ;;
esac

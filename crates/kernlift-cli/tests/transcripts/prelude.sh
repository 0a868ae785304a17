exec 2>&1
set -o pipefail

kernlift() { "$KERNLIFT" "$@" 2>&1; }

# Runs an entry whose last parameter takes four 32-bit integers, and prints them if the devices agree.
values() {
    case " $* " in *" --grid "*) launch= ;; *) launch="-n 4" ;; esac
    case " $* " in *" -- "*) separator= ;; *) separator=-- ;; esac
    for device in cpu ptx-sim; do
        kernlift run --device $device $launch "$@" $separator out=$device.npy:int32:4 | sed "/ ran on /d" || return
    done
    cmp cpu.npy ptx-sim.npy && tail -c 16 cpu.npy | od -An -td4 | xargs
}

# Builds over an existing file, which a refusal must leave as it was.
refused() {
    echo before > out.klb
    kernlift build "$@" -o out.klb
    status=$?
    [ $status = 1 ] || echo "the status is $status, not 1"
    [ "$(head -c 7 out.klb | tr -d '\0')" = before ] || echo "the output has changed"
}

# Shortens each refusal to its place and its reason.
reasons() {
    awk '/^error: / { sub(/.*device: /, ""); reason = $0 } /^ *--> / { print $2, reason } /^the /'
}

# Prints the entries of a bundle, as JSON.
entries() {
    kernlift build "$@" --target sm_75 -o entries.klb || return
    python3 -c '
import json
text = open("entries.klb", errors="replace").read()
for entry in json.JSONDecoder().raw_decode(text, text.index("[", text.index("\"entries\"")))[0]:
    print(entry["name"], "as", entry["symbol"], json.dumps(entry["kind"]))
    for param in entry["params"]:
        print(" ", param["name"], json.dumps(param["kind"]))'
}

# Shortens each refusal to its place, its entry, its reason and its further lines.
causes() {
    awk '/^error: / { sub(/^error: /, ""); sub(/ cannot run on a device/, ""); reason = $0 }
        /^ *--> / { print $2, reason } /= also at / { sub(/^ */, "  "); print } /^the /'
}

//! Colour, progress and Ctrl-C.

use std::fs::{self, File, Permissions};
use std::io::Read;
use std::os::fd::FromRawFd;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::ptr::{null, null_mut};

use kernlift_test_tools::run;

use crate::Folder;

/// Returns what the terminal shows too.
fn start_on_a_terminal(mut command: Command) -> (Child, File) {
    let (mut screen, mut terminal) = (0, 0);
    // SAFETY: the call opens both descriptors, which nothing else owns.
    let [screen, terminal] = unsafe {
        assert_eq!(libc::openpty(&mut screen, &mut terminal, null_mut(), null(), null()), 0);
        [screen, terminal].map(|descriptor| File::from_raw_fd(descriptor))
    };
    (command.env("TERM", "xterm").stderr(terminal).spawn().unwrap(), screen)
}

fn read_until(screen: &mut File, end: &str) -> String {
    let mut shown = Vec::new();
    while !shown.ends_with(end.as_bytes()) {
        shown.push(0);
        screen.read_exact(shown.last_chunk_mut::<1>().unwrap()).unwrap();
    }
    String::from_utf8(shown).unwrap()
}

/// Its compiler fails once the pipe `gate` has been opened and closed.
fn slow_build(folder: &Folder) -> Command {
    folder.write("k.c", "");
    folder.write("clang", "#!/bin/sh\ncat gate\nexit 1\n");
    fs::set_permissions(folder.path("clang"), Permissions::from_mode(0o755)).unwrap();
    run(Command::new("mkfifo").arg(folder.path("gate")));
    let mut command = folder.command("build k.c --map k -o kept.ptx");
    command.env("KERNLIFT_CLANG", folder.path("clang"));
    command
}

fn open_gate(folder: &Folder) -> File {
    File::options().write(true).open(folder.path("gate")).unwrap()
}

#[test]
fn colour_is_for_a_terminal_alone() {
    let folder = Folder::new();
    let command = || {
        let mut command = folder.command("check absent.c --map k");
        command.env_remove("NO_COLOR").env_remove("CLICOLOR").env_remove("CLICOLOR_FORCE");
        command
    };
    let shown = |command| {
        let (mut child, mut screen) = start_on_a_terminal(command);
        let shown = read_until(&mut screen, "cannot read");
        assert_eq!(child.wait().unwrap().code(), Some(1));
        shown
    };
    assert_eq!(shown(command()), "\x1b[1m\x1b[91merror:\x1b[0m cannot read");
    let mut declined = command();
    declined.env("NO_COLOR", "1");
    assert_eq!(shown(declined), "error: cannot read");
    assert!(command().output().unwrap().stderr.starts_with(b"error: cannot read"));
}

#[test]
fn a_long_build_shows_its_step_on_a_terminal_alone() {
    let folders = [Folder::new(), Folder::new()];
    let piped = slow_build(&folders[0]).stderr(Stdio::piped()).spawn().unwrap();
    let piped_gate = open_gate(&folders[0]);
    let (mut child, mut screen) = start_on_a_terminal(slow_build(&folders[1]));
    read_until(&mut screen, "compiling k.c (");
    drop((piped_gate, open_gate(&folders[1])));

    let rest = read_until(&mut screen, "error:");
    assert!(rest.rsplit("k.c").next().unwrap().contains("\x1b[2K"), "the line is not cleared: {rest:?}");
    assert_eq!(child.wait().unwrap().code(), Some(1));
    assert_eq!(piped.wait_with_output().unwrap().stderr, b"error: clang cannot compile k.c\n");
}

#[test]
fn an_interrupt_leaves_the_output_whole_and_no_temporary_file() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let (folder, temporary) = (Folder::new(), tempfile::tempdir().unwrap());
        folder.write("kept.ptx", "kept");
        let mut command = slow_build(&folder);
        // SAFETY: `signal` is async-signal-safe. A shell may have started the tests with this one ignored.
        unsafe { command.pre_exec(move || Ok(_ = libc::signal(signal, libc::SIG_DFL))) };
        let child = command.env("TMPDIR", temporary.path()).process_group(0).stderr(Stdio::piped()).spawn().unwrap();
        let _gate = open_gate(&folder);
        assert_eq!(temporary.path().read_dir().unwrap().count(), 1);
        // SAFETY: the group is the child's own, as a terminal would signal it.
        unsafe { libc::killpg(child.id() as i32, signal) };

        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b"error: interrupted\n"[..]));
        assert_eq!(folder.read("kept.ptx"), b"kept");
        assert_eq!(temporary.path().read_dir().unwrap().count(), 0);
    }
}

#[test]
fn an_interrupt_between_outputs_replaces_none() {
    let folder = Folder::new();
    folder.numpy("np.save('x.npy', np.zeros(1 << 20, np.uint8))");
    folder.write("k.c", "void k(long i, char *x, char *y) { x[i] = y[i] = 1; }");
    kernlift_test_tools::clang();
    run(Command::new("mkfifo").arg(folder.path("pipe")));
    let (before, count) = (folder.read("x.npy"), || folder.path("").read_dir().unwrap().count());
    let (files, line) = (count(), "run k.c --map k -n 1 --device ptx-sim -- inout=x.npy out=pipe:uint8:9000000");
    let mut child = folder.command(line).stderr(Stdio::null()).spawn().unwrap();
    let _unread = File::open(folder.path("pipe")).unwrap();
    assert_eq!(count(), files + 1);
    // SAFETY: the process is the child, which has not been waited for.
    unsafe { libc::kill(child.id() as i32, libc::SIGTERM) };
    assert_eq!((child.wait().unwrap().code(), count()), (Some(1), files));
    assert!(folder.read("x.npy") == before);
}

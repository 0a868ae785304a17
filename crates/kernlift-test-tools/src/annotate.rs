//! What `kernlift annotate` is tried on, and with.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use crate::{apt_get, debian_install, install_once, lock, run};

/// The folder of OpenCL kernels from Debian's darktable. The package is unpacked, since installing it brings a desktop.
pub fn darktable_kernels() -> PathBuf {
    let unpacked = install_once("darktable", |folder| {
        fs::create_dir(folder).expect("the tools folder is writable");
        let _lock = lock("apt");
        let mut download = Command::new("apt-get");
        download.args(["download", "darktable"]).current_dir(folder);
        if !download.output().is_ok_and(|output| output.status.success()) {
            apt_get(&["update"]);
            run(&mut download);
        }
        let unpack =
            "dpkg-deb --fsys-tarfile darktable*.deb | tar -x ./usr/share/darktable/kernels && rm darktable*.deb";
        run(Command::new("sh").args(["-c", unpack]).current_dir(folder));
    });
    unpacked.join("usr/share/darktable/kernels")
}

/// A `LIBCLANG_PATH` for libclang 15, which Debian's hipcc brings anyway.
pub fn old_libclang() -> PathBuf {
    debian_install(&["libclang1-15", "libclang-common-15-dev"]);
    "/usr/lib/llvm-15/lib".into()
}

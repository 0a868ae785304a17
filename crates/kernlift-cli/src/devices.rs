//! `kernlift devices`.

use std::path::Path;

use kernlift::{Device, DeviceInfo};

use crate::failure::Result;
use crate::output;

pub fn devices() -> Result<()> {
    let devices = Device::list();
    let default = Device::default_name();
    let line = |DeviceInfo { name, description, target, .. }: &DeviceInfo| {
        let is_default = *name == default || name.strip_suffix(":0") == Some(&default);
        format!("{name:9} {:11} {description}{}\n", target.to_string(), if is_default { " (default)" } else { "" })
    };
    output::print(&devices.iter().map(line).collect::<String>())?;
    if !devices.iter().any(|device| device.name.starts_with("cuda"))
        && let Err(reason) = Device::open("cuda")
    {
        output::message(&format!("note: no cuda device: {reason}"));
    }
    // Only where the kernel's driver shows that there is an AMD GPU.
    if Path::new("/dev/kfd").exists()
        && let Err(reason) = Device::open("hip")
    {
        output::message(&format!("note: no hip device: {reason}"));
    }
    Ok(())
}

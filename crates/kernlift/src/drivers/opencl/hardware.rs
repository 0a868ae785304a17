//! The devices of all platforms, and what each can do.

use std::sync::OnceLock;
use std::{env, ptr};

use kernlift_bundle::Target;
use kernlift_bundle::opencl::{Need, VIA_DOUBLES_MACRO};

use super::api::{self, Api, Object, Status};
use crate::{DeviceInfo, Error, Result};

/// While this is 1, floats may be as inexact as the device makes them.
const INEXACT_VARIABLE: &str = "KERNLIFT_OPENCL_INEXACT";

pub struct Hardware {
    pub api: &'static Api,
    pub device: Object,
    pub info: DeviceInfo,
    /// Tells this device and its compiler from any other.
    pub identity: String,
    pub is_cpu: bool,
    pub is_older_than_1_2: bool,
    pub local_bytes: u64,
    /// Along each axis.
    pub most_threads: Vec<usize>,
    has_wide_addresses: bool,
    float_abilities: u64,
    extensions: String,
}

/// They are found once, since not every runtime can be started from two threads.
pub fn all() -> Result<&'static [Hardware]> {
    static ALL: OnceLock<Vec<Hardware>> = OnceLock::new();
    let api = Api::get()?;
    Ok(ALL.get_or_init(|| {
        // SAFETY: each call is given room for as many objects as it is told.
        let platforms = objects(|room, list, count| unsafe { (api.clGetPlatformIDs)(room, list, count) });
        let devices = platforms.into_iter().flat_map(|platform| {
            // SAFETY: as above.
            let list =
                |room, list, count| unsafe { (api.clGetDeviceIDs)(platform, api::DEVICE_TYPE_ALL, room, list, count) };
            objects(list).into_iter().map(move |device| (platform, device))
        });
        devices.enumerate().map(|(ordinal, (platform, device))| Hardware::new(api, ordinal, platform, device)).collect()
    }))
}

pub fn numbered(ordinal: usize) -> Result<&'static Hardware> {
    let all = all()?;
    all.get(ordinal).ok_or_else(|| {
        Error::Unavailable(match all.len() {
            0 => "no OpenCL runtime with a device is installed".into(),
            count => format!("there is no opencl:{ordinal}: the last is opencl:{}", count - 1),
        })
    })
}

fn objects(list: impl Fn(u32, *mut Object, *mut u32) -> Status) -> Vec<Object> {
    let mut count = 0;
    list(0, ptr::null_mut(), &mut count);
    let mut objects = vec![Object::NULL; count as usize];
    if count > 0 && list(count, objects.as_mut_ptr(), ptr::null_mut()) == api::SUCCESS { objects } else { Vec::new() }
}

impl Hardware {
    fn new(api: &'static Api, ordinal: usize, platform: Object, device: Object) -> Self {
        // SAFETY: the functions that take these queries give valid places.
        let of_platform =
            |name| api::text(|(room, to, size)| unsafe { (api.clGetPlatformInfo)(platform, name, room, to, size) });
        // SAFETY: as above.
        let query =
            |name| move |(room, to, size): api::Answer| unsafe { (api.clGetDeviceInfo)(device, name, room, to, size) };
        let text = |name| api::text(query(name));
        let description = format!("{} ({})", text(api::DEVICE_NAME), of_platform(api::PLATFORM_NAME));
        let versions = [of_platform(api::PLATFORM_VERSION), text(api::DEVICE_VERSION), text(api::DRIVER_VERSION)];
        Self {
            api,
            device,
            identity: format!("{description}\n{}", versions.join("\n")),
            info: DeviceInfo { name: format!("opencl:{ordinal}"), description, target: Target::OpenCl },
            is_cpu: api::value::<u64>(query(api::DEVICE_TYPE)) & api::DEVICE_TYPE_CPU != 0,
            is_older_than_1_2: text(api::DEVICE_OPENCL_C_VERSION).as_str() < "OpenCL C 1.2",
            local_bytes: api::value(query(api::DEVICE_LOCAL_MEM_SIZE)),
            most_threads: api::values(query(api::DEVICE_MAX_WORK_ITEM_SIZES)),
            has_wide_addresses: api::value::<u32>(query(api::DEVICE_ADDRESS_BITS)) == 64
                && api::value::<u32>(query(api::DEVICE_ENDIAN_LITTLE)) != 0,
            float_abilities: api::value(query(api::DEVICE_SINGLE_FP_CONFIG)),
            extensions: text(api::DEVICE_EXTENSIONS),
        }
    }

    /// `what` names what was wanted.
    pub fn error(&self, status: Status, what: &str) -> Error {
        match status {
            api::MEM_OBJECT_ALLOCATION_FAILURE | api::OUT_OF_HOST_MEMORY | api::INVALID_BUFFER_SIZE => {
                self.info.out_of_memory(what.into())
            }
            _ => Error::Driver(format!("{}: OpenCL gave error {status} for {what}", self.info.name)),
        }
    }

    pub fn check_addresses(&self) -> Result<()> {
        let DeviceInfo { name, description, .. } = &self.info;
        let problem = || format!("{name} cannot be used: {description} lacks little-endian addresses of 64 bits");
        if self.has_wide_addresses { Ok(()) } else { Err(Error::Unavailable(problem())) }
    }

    fn has(&self, need: Need) -> bool {
        let has_extension = |name| self.extensions.split(' ').any(|extension| extension == name);
        match need {
            Need::Doubles => has_extension("cl_khr_fp64"),
            Need::Subnormals => self.float_abilities & api::FP_DENORM != 0,
            Need::ExactDivision => self.division_option().is_some(),
            Need::LongAtomics => has_extension("cl_khr_int64_base_atomics"),
        }
    }

    /// The build option that makes division and square roots of floats exact.
    pub fn division_option(&self) -> Option<String> {
        match self.float_abilities & api::FP_CORRECTLY_ROUNDED_DIVIDE_SQRT {
            0 => self.has(Need::Doubles).then(|| format!("-D{VIA_DOUBLES_MACRO}")),
            _ => Some("-cl-fp32-correctly-rounded-divide-sqrt".into()),
        }
    }

    pub fn check_needs(&self, needs: impl Iterator<Item = Need>) -> Result<()> {
        let is_of_precision = |need: &Need| matches!(need, Need::Subnormals | Need::ExactDivision);
        let may_be_inexact = env::var_os(INEXACT_VARIABLE).is_some_and(|value| value == "1");
        let lacks: Vec<_> =
            needs.filter(|need| !(self.has(*need) || may_be_inexact && is_of_precision(need))).collect();
        if lacks.is_empty() {
            return Ok(());
        }
        let mut message = format!("{} lacks what the code needs: it is {}", self.info.name, self.info.description);
        for need in &lacks {
            message += "\n  = note: the code needs ";
            message += match need {
                Need::Doubles => "doubles (cl_khr_fp64)",
                Need::Subnormals => "subnormal floats",
                Need::ExactDivision => "exact division and square roots of floats, or doubles",
                Need::LongAtomics => "64-bit atomics (cl_khr_int64_base_atomics), as faults, the heap and printing do",
            };
        }
        if lacks.iter().all(is_of_precision) {
            message += &format!("\n  = help: {INEXACT_VARIABLE}=1 runs it anyway, with results that may differ");
        }
        Err(Error::Load(message))
    }
}

//! Which exception each failure raises.

use kernlift_cli::embedded::Failure;
use pyo3::{PyErr, import_exception};

import_exception!(kernlift._errors, Error);
import_exception!(kernlift._errors, Fault);
import_exception!(kernlift._errors, Refused);
import_exception!(kernlift._errors, UsageError);

pub fn of_command(failure: Failure) -> PyErr {
    match failure {
        Failure::Usage(message) => UsageError::new_err(message),
        Failure::Error(message) => Error::new_err(message),
        Failure::Diagnostics(text) => Refused::new_err(text),
    }
}

pub fn of_device(error: kernlift::Error) -> PyErr {
    let kernlift::Error::Fault(fault) = error else { return of_command(error.into()) };
    let (file, line) = fault.location.as_ref().map(|place| (place.file.clone(), place.line)).unzip();
    Fault::new_err((fault.to_string(), fault.item, fault.message, file, line))
}

pub fn usage(message: impl Into<String>) -> PyErr {
    UsageError::new_err(message.into())
}

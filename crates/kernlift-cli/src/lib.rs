//! The kernlift program.

// Dates, offsets and durations, formatted and parsed.
// words: 3
use more_crates::chrono::{DateTime, Datelike, FixedOffset, Months, TimeDelta};
use more_crates::{Input, digest};

more_crates::kernel!(run);

fn run(input: &mut Input) -> [u64; 3] {
    let offset = FixedOffset::east_opt(1800 * input.below(20) as i32).unwrap();
    let time = DateTime::from_timestamp(input.below(1 << 32) as i64, 5000).unwrap().with_timezone(&offset);
    let later = DateTime::parse_from_rfc3339(&time.to_rfc3339()).unwrap() + Months::new(13) - TimeDelta::hours(1000);
    [digest(later.format("%a %e %B %Y, %I:%M %p %z").to_string()), digest(later.iso_week()), digest(later - time)]
}

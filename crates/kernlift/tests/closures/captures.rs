use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{LazyLock, OnceLock};

use kernlift::{Buffer, Device};

use crate::{device, values};

struct Link<'a> {
    value: u32,
    next: Option<&'a Link<'a>>,
}

enum Source<'a> {
    Nothing,
    Words(Vec<String>),
    Borrowed(u8, &'a [u16]),
    Boxed(Box<[Box<u32>; 2]>),
}

impl Source<'_> {
    fn sum(&self) -> u32 {
        match self {
            Self::Nothing => 0,
            Self::Words(words) => words.iter().flat_map(|word| word.bytes()).map(u32::from).sum(),
            Self::Borrowed(first, rest) => u32::from(*first) + u32::from(rest[1]),
            Self::Boxed(pair) => *pair[0] * *pair[1],
        }
    }
}

#[test]
fn all_that_a_capture_points_to_is_copied() {
    let numbers = [5, 6, 7];
    let sources = [
        Source::Words(vec!["ab".into(), String::new(), "c".into()]),
        Source::Nothing,
        Source::Borrowed(1, &numbers[1..]),
        Source::Boxed(Box::new([Box::new(6), Box::new(7)])),
    ];
    let (last, text) = (Link { value: 100, next: None }, "héllo");
    let list = Link { value: 20, next: Some(&last) };
    let sum = |i: usize| {
        let links = std::iter::successors(Some(&list), |link| link.next);
        sources[i].sum() + links.map(|link| link.value).sum::<u32>() + u32::from(text.as_bytes()[i])
    };
    assert_eq!(values(device().map(0..4, sum)), [0, 1, 2, 3].map(sum));
}

#[test]
fn references_keep_their_cycles_their_overlaps_and_their_alignment() {
    static RING: Link = Link { value: 1, next: Some(&Link { value: 2, next: Some(&RING) }) };
    #[repr(align(128))]
    struct Aligned(u8);
    let (ring, whole, aligned, odd) = (&RING, vec![0u8; 300_000], Aligned(3), 1u8);
    let (part, aligned) = (&whole[299_990..], &aligned);
    let facts = device().map(0..1, |_| {
        let third = ring.next.and_then(|second| second.next);
        let distance = part.as_ptr().addr() - whole.as_ptr().addr();
        let address = std::hint::black_box(std::ptr::from_ref(aligned)).addr();
        (third.is_some_and(|third| std::ptr::eq(third, ring)), distance, address % 128, aligned.0 + odd)
    });
    assert_eq!(values(facts), [(true, 299_990, 0, 4)]);
}

#[test]
fn captures_are_as_they_were_at_the_launch() {
    let device = device();
    let mut table = Vec::from([0; 4]);
    let launch = |round| {
        table.fill(round);
        device.map(0..4, |i: usize| table[i] + i).unwrap()
    };
    let results: Vec<_> = (0..20).map(launch).collect();
    assert!(results.iter().zip(0..).all(|(result, round)| result[..] == [round, round + 1, round + 2, round + 3]));
}

#[test]
fn buffers_are_captured_by_reference_by_value_and_within_other_values() {
    let device = device();
    let [a, b, c] = [1, 10, 100].map(|scale| device.map(0..3, move |i: u32| scale * i).unwrap());
    let (a, others) = (&a, vec![Some(b), None]);
    let sums = device.map(0..3, move |i: usize| a[i] + others.iter().flatten().map(|b| b[i]).sum::<u32>() + c[2 - i]);
    assert_eq!(values(sums), [200, 111, 22]);
}

#[test]
fn a_method_may_launch_another_beside_its_device() {
    struct Model {
        device: Device,
        weights: Buffer<u32>,
    }
    impl Model {
        fn weigh(&self, i: usize) -> u32 {
            self.weights[i] * 2
        }
    }
    let model = Model { weights: device().upload(&[4, 5]).unwrap(), device: device() };
    assert_eq!(values(model.device.map(0..2, |i| model.weigh(i))), [8, 10]);
}

trait Gain: Sync {
    fn apply(&self, x: i32) -> i32;
}

struct Add<'a>(&'a i32);
struct Negate;
struct Both(Box<dyn Gain>, fn(i32) -> i32);

impl Gain for Add<'_> {
    fn apply(&self, x: i32) -> i32 {
        x + self.0
    }
}

impl Gain for Negate {
    fn apply(&self, x: i32) -> i32 {
        -x
    }
}

impl Gain for Both {
    fn apply(&self, x: i32) -> i32 {
        self.1(self.0.apply(x))
    }
}

#[test]
fn objects_that_the_host_made_keep_their_methods() {
    let (five, factor) = (5, std::hint::black_box(3));
    let gains: Vec<Box<dyn Gain>> =
        vec![Box::new(Add(&five)), Box::new(Negate), Box::new(Both(Box::new(Negate), i32::abs))];
    let (scale, square) = (|x| x * factor, |x| x * x);
    for then in [&scale as &(dyn Fn(i32) -> i32 + Sync), &square] {
        let apply = |i: usize| then(gains[i].apply(2));
        assert_eq!(values(device().map(0..3, apply)), [0, 1, 2].map(apply));
    }
}

#[test]
fn statics_that_make_their_own_value_serve_both_sides() {
    static SQUARES: LazyLock<[u32; 4]> = LazyLock::new(|| [0, 1, 2, 3].map(|i| i * i));
    static NEVER_WRITTEN: AtomicU32 = AtomicU32::new(100);
    fn offset() -> u32 {
        static OFFSET: OnceLock<u32> = OnceLock::new();
        *OFFSET.get_or_init(|| 20)
    }
    let expected = SQUARES.map(|square| square + offset() + NEVER_WRITTEN.load(Ordering::Relaxed));
    let sums = device().map(0..4, |i: usize| SQUARES[i] + offset() + NEVER_WRITTEN.load(Ordering::Relaxed));
    assert_eq!(values(sums), expected);
}

#[test]
fn launches_share_a_static_that_only_they_use() {
    static COUNT: AtomicU32 = AtomicU32::new(0);
    let device = device();
    device.for_each(0..50, |_| _ = COUNT.fetch_add(1, Ordering::Relaxed)).unwrap();
    assert_eq!(values(device.map(0..1, |_| COUNT.load(Ordering::Relaxed))), [50]);
}

#[test]
fn a_closure_may_allocate() {
    let table = vec![3, 1, 2];
    let medians = device().map(0..5, |extra| {
        let mut all = table.clone();
        all.extend([extra; 2]);
        all.iter().filter(|&&x| x >= 2).count()
    });
    assert_eq!(values(medians), [2, 2, 4, 4, 4]);
}

//! Reading a C string from its start, without finding its end first.

#[derive(Clone, Copy)]
pub struct Cursor(*const u8);

/// Where `strtol` and its kin say how far they read.
pub type End<'a> = Option<&'a mut *const u8>;

impl Cursor {
    /// # Safety
    /// `text` ends in a NUL, and outlives the cursor.
    pub unsafe fn new(text: *const u8) -> Self {
        Self(text)
    }

    /// Moves past the next byte if `read` makes something of it.
    pub fn take<T>(&mut self, read: impl FnOnce(u8) -> Option<T>) -> Option<T> {
        // SAFETY: the cursor never passes the NUL.
        let found = Some(unsafe { *self.0 }).filter(|&byte| byte != 0).and_then(read)?;
        self.0 = self.0.wrapping_add(1);
        Some(found)
    }

    pub fn skip(&mut self, is_wanted: impl FnOnce(u8) -> bool) -> bool {
        self.take(|byte| is_wanted(byte).then_some(())).is_some()
    }

    /// Moves past all of `word`, in either case, or not at all.
    pub fn skip_word(&mut self, word: &[u8]) -> bool {
        self.attempt(|rest| word.iter().all(|&letter| rest.skip(|byte| byte.to_ascii_lowercase() == letter)))
    }

    /// Moves only if `read` succeeds.
    pub fn attempt(&mut self, read: impl FnOnce(&mut Self) -> bool) -> bool {
        let mut rest = *self;
        let succeeds = read(&mut rest);
        if succeeds {
            *self = rest;
        }
        succeeds
    }

    pub fn skip_space(&mut self) {
        while self.skip(|byte| matches!(byte, b' ' | b'\t'..=b'\r')) {}
    }

    /// Whether it is a minus.
    pub fn take_sign(&mut self) -> bool {
        !self.skip(|byte| byte == b'+') && self.skip(|byte| byte == b'-')
    }

    pub fn take_digit(&mut self, base: u32) -> Option<u32> {
        self.take(|byte| char::from(byte).to_digit(36).filter(|&digit| digit < base))
    }

    pub fn is_at_digit(mut self, base: u32) -> bool {
        self.take_digit(base).is_some()
    }

    pub fn report(self, end: End) {
        if let Some(end) = end {
            *end = self.0;
        }
    }
}

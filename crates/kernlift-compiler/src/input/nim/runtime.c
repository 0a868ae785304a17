/* What Nim's runtime says when a program fails. `stop_NAME` stands in for the library's proc NAME, and takes the place
   of the failure after that proc's own parameters. What follows `__` only tells overloads apart. */

typedef const void *Place;
typedef struct { long length; struct { long capacity; char text[]; } *payload; } String;
typedef struct { void *type, *parent; const char *name; String message; } Exception;

#define STOP(name) _Noreturn void kernlift_nim_stop_##name
#define TEXT(string) (int)(string).length, (string).payload->text

/* The last value is the place. */
_Noreturn void fail(const char *format, ...) __asm__("kernlift.fail_at");

STOP(raiseOverflow)(Place at) { fail("over- or underflow [OverflowDefect]", at); }
STOP(raiseDivByZero)(Place at) { fail("division by zero [DivByZeroDefect]", at); }
STOP(raiseFloatInvalidOp)(Place at) { fail("FPU operation caused a NaN result [FloatInvalidOpDefect]", at); }
STOP(raiseObjectConversionError)(Place at) { fail("invalid object conversion [ObjectConversionDefect]", at); }
STOP(raiseRangeErrorNoArgs)(Place at) { fail("value out of range [RangeDefect]", at); }
STOP(raiseRangeErrorU)(long value, long low, long high, Place at) { fail("value out of range [RangeDefect]", at); }
STOP(raiseIndexError)(Place at) { fail("index out of bounds [IndexDefect]", at); }
STOP(failedAssertImpl)(String message, Place at) { fail("%.*s [AssertionDefect]", TEXT(message), at); }
STOP(raiseAssert)(String message, Place at) { fail("%.*s [AssertionDefect]", TEXT(message), at); }

STOP(raiseFloatOverflow)(double value, Place at) {
    if (value > 0) fail("FPU operation caused an overflow [FloatOverflowDefect]", at);
    fail("FPU operations caused an underflow [FloatUnderflowDefect]", at);
}

STOP(raiseRangeErrorI)(long value, long low, long high, Place at) {
    fail("value out of range: %ld notin %ld .. %ld [RangeDefect]", value, low, high, at);
}

STOP(raiseIndexError2)(long index, long high, Place at) {
    if (high < 0) fail("index out of bounds, the container is empty [IndexDefect]", at);
    fail("index %ld not in 0 .. %ld [IndexDefect]", index, high, at);
}

STOP(raiseIndexError3)(long index, long low, long high, Place at) {
    if (high < low) fail("index out of bounds, the container is empty [IndexDefect]", at);
    fail("index %ld not in %ld .. %ld [IndexDefect]", index, low, high, at);
}

STOP(raiseIndexError4)(long first, long last, long length, Place at) {
    fail("index out of bounds: %ld..%ld notin 0..%ld [IndexDefect]", first, last, length - 1, at);
}

STOP(raiseFieldError2)(String start, long kind, Place at) { fail("%.*s%ld' [FieldDefect]", TEXT(start), kind, at); }

STOP(raiseFieldErrorStr)(String start, String kind, Place at) {
    fail("%.*s%.*s' [FieldDefect]", TEXT(start), TEXT(kind), at);
}

STOP(raiseObjectCaseTransition)(Place at) {
    fail("assignment to discriminant changes object branch [FieldDefect]", at);
}

STOP(raiseExceptionEx)(Exception *error, const char *name, const char *proc, const char *file, long line, Place at) {
    fail("%.*s [%s]", TEXT(error->message), error->name ? error->name : name, at);
}

STOP(quit)(long status, Place at) { fail("exited with status %ld", status, at); }

STOP(quit__with_message)(String message, long status, Place at) {
    fail("%.*s (exited with status %ld)", TEXT(message), status, at);
}

/* The rest serves exceptions that may be caught. Nim's own variables take the place of the weak ones. */
__attribute__((weak)) _Thread_local char kernlift_nim_is_raising;
__attribute__((weak)) _Thread_local Exception *kernlift_nim_exception;
static _Thread_local Place raised_at;

void kernlift_nim_note_raise(Place at) { raised_at = at; }

STOP(reportUnhandledError)(Exception *error, Place at) {
    fail("%.*s [%s]", TEXT(error->message), error->name, raised_at ? raised_at : at);
}

void kernlift_nim_stop_if_raising(void) {
    Exception *error = kernlift_nim_exception;
    if (kernlift_nim_is_raising) fail("%.*s [%s]", TEXT(error->message), error->name, raised_at);
}

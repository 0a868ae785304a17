// What C++ can call, written or not. Whatever has no mark here must not get one.
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <new>
#include <string>
#include <utility>

// Prototypes, overloads and specifiers.
«HD»float scale(float x);
double scale(double x);
«HD»float scale(float x) { return 2 * x; }
double scale(double x) { return std::stod(std::to_string(x)); }
«HD»static inline int odd(int n);
«HD»static int even(int n) { return n == 0 || odd(n - 1); }
«HD»static inline int odd(int n) { return n != 0 && even(n - 1); }
extern "C" «HD»int plain(int x) { return x; }
extern "C" {
«HD»int grouped(int x) { return x; }
}
[[nodiscard]] «HD»int kept(int x) { return x; }
«HD»__attribute__((noinline)) int apart(int x) { return x; }
«HD»constexpr int cube(int x) { return x * x * x; }
float only_in_types(float);
«HD»auto trailing(float x) -> decltype(only_in_types(x)) { return x + sizeof(only_in_types(x)); }
«HD»int fallback() { return 4; }
int unused_fallback() { return 5; }
«HD»int defaults(int a = unused_fallback(), int b = fallback()) { return a + b; }
«HD»float operator""_deg(unsigned long long degrees) { return degrees * 0.01745f; }
«HD»float library(float x) {
    float copy;
    std::modf(x, &copy);
    assert(x > 0);
    memcpy(&copy, &x, sizeof x);
    printf("%f\n", copy);
    return sqrtf(x) + std::sin(x) + std::pow(x, 2) + std::abs(x) + std::isnan(x) + fmax(x, 1.f) + std::move(x);
}

// Spaces that are there already.
«HD»int below_device(int x) { return x; }
__device__ int on_device(int x) { return below_device(x); }
__host__ «__device__ »int on_host(int x) { return x; }
__host__ __device__ int on_both(int x) { return x; }
«__device__ »int lane() { return threadIdx.x; }
«__device__ »int wait_for_lane() { __syncthreads(); return lane(); }
«__device__ »float quick(float x) { return __expf(x); }
«__device__ »int above_device(int x) { return on_device(x); }

// Templates.
struct Vec {
    float x, y;
    «HD»Vec(float x, float y) : x(x), y(y) {}
    Vec(const char *text) : x(std::stof(text)), y(0) {}
    Vec() = default;
    «HD»Vec &operator+=(Vec other);
    «HD»explicit operator float() const { return x; }
    operator std::string() const { return std::to_string(x); }
    «HD»friend Vec operator*(Vec a, float b) { return {a.x * b, a.y * b}; }
    «HD»friend float norm(Vec v);
    «HD»static Vec zero() { return Vec(0, 0); }
};
«HD»Vec &Vec::operator+=(Vec other) { x += other.x; return *this; }
«HD»float norm(Vec v) { return v.x; }
«HD»float size(Vec v) { return norm(v); }
float size(const std::string &text) { return text.size(); }
template <class T, bool Small = (sizeof(T) > 2), class = std::enable_if_t<sizeof(T) < 64>>
«HD»float measure(const T &value) { return size(value); }
template <class T> «HD»std::enable_if_t<sizeof(T) == 4, T> widen(T x) { return x; }
template <class T> std::enable_if_t<sizeof(T) == 8, T> widen(T x) { return x; }
template <class T> struct Box {
    T value;
    «HD»T get() const;
    void print() const { puts(std::to_string(value).c_str()); }
    template <class U> «HD»U as() const;
    «HD»friend bool operator<(Box a, Box b) { return a.value < b.value; }
};
template <class T> «HD»T Box<T>::get() const { return value; }
template <class T> template <class U> «HD»U Box<T>::as() const { return U(value); }
template <class T> struct Box<T *> { T get() const { return 0; } };
«HD»int for_integers(int x) { return x; }
int for_the_rest(double x) { return x; }
template <class T> «HD»int choose(T x) {
    if constexpr (std::is_integral_v<T>) return for_integers(x); else return for_the_rest(x);
}

// Calls that nothing spells.
«HD»int capacity() { return 8; }
struct Member {
    «HD»Member(int = capacity()) {}
    «HD»Member(const Member &) {}
    «HD»Member &operator=(const Member &) { return *this; }
    «HD»~Member() {}
};
«HD»int seed() { return 7; }
template <class T> struct Base { «HD»Base() {} «HD»Base(T) {} «HD»~Base() {} };
template <class T> struct Derived : Base<T> { using Base<T>::Base; Member members[2]; int state = seed(); };
struct Metres { «HD»Metres(float) {} Metres(const char *) {} «HD»Metres() {} };
struct Count { «HD»operator int() const { return 1; } };
struct Pair { int count; Metres first, second; };
struct Temporary { «HD»~Temporary() {} };
struct Leaked { «HD»Leaked() {} ~Leaked() { puts(std::string().c_str()); } };
struct Pooled {
    «HD»static void *operator new(size_t size) { return malloc(size); }
    «HD»static void operator delete(void *memory) { free(memory); }
    «HD»~Pooled() {}
};
template <class T> struct Counter {
    T at;
    «HD»T operator*() const { return at; }
    «HD»Counter &operator++() { ++at; return *this; }
    Counter operator++(int) { return {at++}; }
};
template <class T> «HD»bool operator!=(Counter<T> a, Counter<T> b) { return a.at != b.at; }
struct Range {
    «HD»Counter<int> begin() const { return {0}; }
    «HD»Counter<int> end() const { return {3}; }
    Counter<int> end() { return {4}; }
};
struct Point { template <size_t I> «HD»int get() const { return I; } };
template <> struct std::tuple_size<Point> { static constexpr size_t value = 2; };
template <size_t I> struct std::tuple_element<I, Point> { using type = int; };

// Calls that are chosen at run time.
struct Shape {
    «HD»virtual ~Shape() {}
    «HD»virtual float area() const = 0;
    virtual std::string name() const { return "shape"; }
};
struct Outline { «HD»~Outline() {} };
struct Square : Shape { Outline outline; «HD»float area() const override { return 1; } };
struct Circle : Shape { «HD»~Circle() {} «HD»float area() const override { return 3; } };
«HD»int first(int x) { return x; }
«HD»int second(int x) { return -x; }
«HD»int third(int x) { return 3 * x; }
__device__ int (*table[])(int) = {first, second};
template <int (*F)(int)> «HD»int apply(int x) { return F(x); }
«HD»int in_lambda(int x) { return x; }
«HD»int in_generic_lambda(int x) { return x; }
«HD»int in_local_class() { return 1; }

constexpr int WIDTH = 4;
const float WEIGHTS[2] = {0.5f, 0.25f};
__constant__ float gain;

__global__ void everything(float *out, int n) {
    *out = scale(*out) + even(n) + plain(n) + grouped(n) + kept(n) + apart(n) + cube(n) + trailing(1) + defaults(1) + 90_deg;
    *out += library(*out) + on_device(n) + on_host(n) + on_both(n) + wait_for_lane() + above_device(n) + quick(gain) + WIDTH;

    Vec v = Vec::zero();
    v += v * 2;
    Box<int> box{n};
    *out += float(v) + measure(v) + box.get() + box.as<float>() + (box < box) + choose(n) + widen(n);

    Derived<int> derived, inherited(1);
    Member member, copy = member;
    copy = member;
    Pair pair{Count(), 1.f};
    Temporary{};
    new Leaked;
    delete new Pooled;
    const Range range;
    for (int i : range) *out += i;
    auto [x, y] = Point();

    Shape *shape = new Square;
    auto lambda = [&](int i) { return in_lambda(i); };
    auto generic = [](auto i) { return in_generic_lambda(i); };
    struct Local { «HD»int get() { return in_local_class(); } };
    *out += shape->area() + table[n](x) + apply<third>(y) + lambda(n) + generic(n) + Local().get();
    delete shape;
}

// Kernels that are templates.
«HD»short explicitly(short x) { return x; }
long explicitly(long x) { return x; }
template <class T> __global__ void instantiated(T *out) { *out = explicitly(*out); }
template __global__ void instantiated<short>(short *);
«HD»int in_unused_kernel() { return 0; }
template <class T> __global__ void never_made(T *out) { *out = in_unused_kernel(); }
struct Twice { «HD»float operator()(float x) const { return 2 * x; } };
template <class F> __global__ void __launch_bounds__(256) each(float *out, F f) { *out = f(*out); }
int blocks() { return 1; }
template <class F> void launch(float *out, F f) { each<F><<<blocks(), 32>>>(out, f); }

void host(float *out) {
    launch(out, Twice());
    *out = measure(std::string("host")) + choose(1.0) + Box<int *>().get() + WEIGHTS[1];
}

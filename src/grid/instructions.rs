//! The choice of vector instructions at run time, and the macros that enter a kernel.

use std::sync::LazyLock;

use fearless_simd::{Level, Simd};

use super::Size;
use crate::runtime::{InvalidInput, by_name};

/// The best first.
const NAMES: &[&str] = if cfg!(target_arch = "x86_64") {
    &["avx512", "avx2", "baseline"]
} else if cfg!(target_arch = "aarch64") {
    &["neon", "baseline"]
} else {
    &["baseline"]
};

/// A development build has one instruction set alone, and compiles several times sooner.
const ONLY: Option<&str> = option_env!("GOMOKIT_ONLY_SIMD");

/// A build for a processor that lacks AVX-512 can save the time of compiling for it.
const SKIPS_AVX512: bool = option_env!("GOMOKIT_SKIP_AVX512").is_some();

pub const fn is_compiled(name: &str) -> bool {
    match ONLY {
        Some(only) => only.eq_ignore_ascii_case(name),
        None => !(SKIPS_AVX512 && name.eq_ignore_ascii_case("avx512")),
    }
}

/// The instruction sets that kernels are compiled for.
#[derive(Clone, Copy)]
pub enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    /// SSE2 on x86-64. Elsewhere it is portable code, which the tests compare NEON with.
    Baseline,
}

static CHOSEN: LazyLock<Instructions> =
    LazyLock::new(|| Instructions::requested().unwrap_or(Instructions::Baseline));

impl Instructions {
    #[inline(always)]
    pub fn chosen() -> Self {
        *CHOSEN
    }

    /// Few people play on the largest boards, so they have no kernels for AVX-512.
    #[inline(always)]
    pub fn for_size(size: Size) -> Self {
        match (Self::chosen(), size.area()) {
            #[cfg(target_arch = "x86_64")]
            (Self::Avx512(simd), 513..) => {
                simd.level().as_avx2().map_or(Self::Baseline, Self::Avx2)
            }
            (chosen, _) => chosen,
        }
    }

    /// The best that the processor has, unless the variable `GOMOKIT_SIMD` caps it.
    pub fn requested() -> Result<Self, InvalidInput> {
        let cap = match std::env::var("GOMOKIT_SIMD") {
            Ok(cap) if !cap.is_empty() => by_name("GOMOKIT_SIMD", &cap, NAMES, |name| name)?,
            _ => ONLY.unwrap_or(NAMES[0]),
        };
        let best = Self::best_up_to(cap, Level::new());
        match ONLY {
            Some(only) if only != best.name() => Err(InvalidInput(format!(
                "this development build has {only} alone, and cannot run with {}",
                best.name()
            ))),
            _ => Ok(best),
        }
    }

    #[cfg(target_arch = "x86_64")]
    fn best_up_to(cap: &str, level: Level) -> Self {
        match (cap, level.as_avx512(), level.as_avx2()) {
            ("avx512", Some(simd), _) if is_compiled("avx512") => Self::Avx512(simd),
            ("avx512" | "avx2", _, Some(simd)) => Self::Avx2(simd),
            _ => Self::Baseline,
        }
    }

    #[cfg(target_arch = "aarch64")]
    fn best_up_to(cap: &str, level: Level) -> Self {
        level.as_neon().filter(|_| cap == "neon").map_or(Self::Baseline, Self::Neon)
    }

    #[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
    fn best_up_to(_: &str, _: Level) -> Self {
        Self::Baseline
    }

    pub fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "avx512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "avx2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "neon",
            Self::Baseline => "baseline",
        }
    }
}

/// The type of an instruction set that kernels are compiled for.
pub trait InstructionSet: Simd {
    /// The baseline is seldom run, so its kernels are made quick to compile.
    const IS_BASELINE: bool = false;
}

#[cfg(target_arch = "x86_64")]
impl InstructionSet for fearless_simd::Avx512 {}
#[cfg(target_arch = "x86_64")]
impl InstructionSet for fearless_simd::Avx2 {}
#[cfg(target_arch = "aarch64")]
impl InstructionSet for fearless_simd::Neon {}
impl InstructionSet for Baseline {
    const IS_BASELINE: bool = true;
}

#[cfg(target_arch = "x86_64")]
type Baseline = fearless_simd::Sse2;
#[cfg(not(target_arch = "x86_64"))]
type Baseline = fearless_simd::Fallback;

#[cfg(target_arch = "x86_64")]
#[inline(always)]
pub fn baseline() -> Baseline {
    Level::baseline().as_sse2().expect("x86-64 includes SSE2")
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
pub fn baseline() -> Baseline {
    Baseline::new()
}

/// As a method of the closure, a kernel is compiled with its own module. As one of the instruction
/// set, all kernels would share a unit, and so one core.
pub trait Kernel<R>: FnOnce() -> R + Sized {
    /// Runs it as a function of its own.
    #[inline(never)]
    fn call_apart<S: InstructionSet>(self, simd: S) -> R {
        if S::IS_BASELINE { self() } else { simd.vectorize(self) }
    }

    /// Runs it as a function that may use the instructions of `simd`.
    #[inline(always)]
    fn call_with<S: InstructionSet>(self, simd: S) -> R {
        if S::IS_BASELINE { self.call_apart(simd) } else { simd.vectorize(self) }
    }
}

impl<R, F: FnOnce() -> R> Kernel<R> for F {}

/// Evaluates `$kernel` as a function that may use the instructions of `$simd`.
macro_rules! vectorized {
    ($simd:expr, $kernel:expr) => {
        $crate::grid::instructions::Kernel::call_with(
            #[inline(always)]
            || $kernel,
            $simd,
        )
    };
}
pub(crate) use vectorized;

/// Evaluates `$kernel` with `$simd` bound to this processor's instructions.
macro_rules! with_simd {
    ($simd:ident => $kernel:expr) => {{
        use $crate::grid::instructions::{Instructions, baseline, is_compiled, vectorized};
        match Instructions::chosen() {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512($simd) if const { is_compiled("avx512") } => {
                vectorized!($simd, $kernel)
            }
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2($simd) if const { is_compiled("avx2") } => {
                vectorized!($simd, $kernel)
            }
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon($simd) if const { is_compiled("neon") } => {
                vectorized!($simd, $kernel)
            }
            _ if const { is_compiled("baseline") } => {
                let $simd = baseline();
                vectorized!($simd, $kernel)
            }
            _ => unreachable!("this processor cannot run this development build"),
        }
    }};
}
pub(crate) use with_simd;

/// Evaluates `$kernel` with `$lanes` bound to the `Lanes` for this processor and `$size`.
macro_rules! with_lanes {
    ($size:expr, $lanes:ident => $kernel:expr) => {{
        use $crate::grid::instructions::{Instructions, baseline, is_compiled};
        use $crate::grid::lanes::Vectors;
        let size = $size;
        match Instructions::for_size(size) {
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx512(simd) if const { is_compiled("avx512") } => {
                with_lanes!(@up_to_512 simd, size, $lanes => $kernel)
            }
            #[cfg(target_arch = "x86_64")]
            Instructions::Avx2(simd) if const { is_compiled("avx2") } => {
                with_lanes!(@any_size simd, size, $lanes => $kernel)
            }
            #[cfg(target_arch = "aarch64")]
            Instructions::Neon(simd) if const { is_compiled("neon") } => {
                with_lanes!(@any_size simd, size, $lanes => $kernel)
            }
            _ if const { is_compiled("baseline") } && size.area() <= 256 => {
                with_lanes!(@run Vectors::<_, 1, false>(baseline(), size), $lanes => $kernel)
            }
            _ if const { is_compiled("baseline") } => {
                with_lanes!(@run $crate::grid::portable::Portable(baseline(), size), $lanes => $kernel)
            }
            _ => unreachable!("this processor cannot run this development build"),
        }
    }};
    (@any_size $simd:ident, $size:ident, $lanes:ident => $kernel:expr) => {
        match $size.area() {
            ..=512 => with_lanes!(@up_to_512 $simd, $size, $lanes => $kernel),
            _ => with_lanes!(@run Vectors::<_, 3, false>($simd, $size), $lanes => $kernel),
        }
    };
    (@up_to_512 $simd:ident, $size:ident, $lanes:ident => $kernel:expr) => {
        match $size.area() {
            _ if $size == $crate::grid::Size::USUAL => {
                with_lanes!(@run Vectors::<_, 1, true>($simd, $size), $lanes => $kernel)
            }
            ..=256 => with_lanes!(@run Vectors::<_, 1, false>($simd, $size), $lanes => $kernel),
            _ => with_lanes!(@run Vectors::<_, 2, false>($simd, $size), $lanes => $kernel),
        }
    };
    (@run $made:expr, $lanes:ident => $kernel:expr) => {{
        let $lanes = $made;
        $crate::grid::instructions::vectorized!($lanes.0, $kernel)
    }};
}
pub(crate) use with_lanes;

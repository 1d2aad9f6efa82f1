//! tanh and exp on slices. The float32 forms have no branch, so the compiler vectorises them; they
//! stay within 4 ulp, and NaN in gives NaN out.

use std::f32::consts::LOG2_E;

use crate::simd::{Lanes, Simd, WithSimd, math};

/// The Taylor series of (eʳ − 1 − r)/r², highest power first. On |r| ≤ ln 2 / 2 it leaves 5e-9.
const EXP_TAIL: [f32; 6] = [1.0 / 5040.0, 1.0 / 720.0, 1.0 / 120.0, 1.0 / 24.0, 1.0 / 6.0, 0.5];

/// ln 2 in two parts; the first has so few bits that its multiples are exact.
const LN_2_HIGH: f32 = 355.0 / 512.0;
const LN_2_LOW: f32 = (std::f64::consts::LN_2 - 355.0 / 512.0) as f32;

/// Adding this rounds to a whole number k, and leaves the biased exponent of 2ᵏ in the low bits.
const EXPONENT_SHIFTER: f32 = (3u32 << 22) as f32 + 127.0;

#[inline(always)]
fn mul_add<S: Simd>(a: f32, b: f32, c: f32) -> f32 {
    // The scalar level would emulate fusing in software.
    if S::IS_SCALAR { a * b + c } else { a.mul_add(b, c) }
}

#[inline(always)]
fn power_of_two(shifted: f32) -> f32 {
    f32::from_bits(shifted.to_bits() << 23)
}

/// Splits eˣ into 2ᵏ(1 + fraction). Returns k plus the shifter, and the fraction.
#[inline(always)]
fn reduce_exp<S: Simd>(x: f32) -> (f32, f32) {
    let shifted = mul_add::<S>(x, LOG2_E, EXPONENT_SHIFTER);
    let k = shifted - EXPONENT_SHIFTER;
    let r = mul_add::<S>(k, -LN_2_LOW, mul_add::<S>(k, -LN_2_HIGH, x));
    let mut tail = EXP_TAIL[0];
    for coefficient in &EXP_TAIL[1..] {
        tail = mul_add::<S>(tail, r, *coefficient);
    }
    (shifted, mul_add::<S>(tail, r * r, r))
}

pub(super) struct TanhSingle<'a>(pub &'a mut [f32]);

impl WithSimd for TanhSingle<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        for value in self.0 {
            let (shifted, fraction) = reduce_exp::<S>(2.0 * value.abs().clamp(0.0, 10.0));
            let power = power_of_two(shifted);
            let exp_minus_one = mul_add::<S>(power, fraction, power - 1.0);
            *value = (exp_minus_one / (exp_minus_one + 2.0)).copysign(*value);
        }
    }
}

pub(super) struct ExpSingle<'a>(pub &'a mut [f32]);

impl WithSimd for ExpSingle<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, _: S) {
        for value in self.0 {
            let (shifted, fraction) = reduce_exp::<S>(value.clamp(-105.0, 89.0));
            // 2ᵏ is applied in two halves, so that overflow and gradual underflow come out right.
            let half = mul_add::<S>(shifted - EXPONENT_SHIFTER, 0.5, EXPONENT_SHIFTER);
            *value = (fraction + 1.0) * power_of_two(half) * power_of_two(shifted - half + EXPONENT_SHIFTER);
        }
    }
}

pub(super) struct ExpDouble<'a>(pub &'a mut [f64]);

impl WithSimd for ExpDouble<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (vectors, tail) = S::as_mut_simd_f64s(self.0);
        for vector in vectors {
            *vector = math::exp(Lanes::new(simd, *vector)).raw;
        }
        let last = math::exp(Lanes::new(simd, simd.partial_load_f64s(tail)));
        simd.partial_store_f64s(tail, last.raw);
    }
}

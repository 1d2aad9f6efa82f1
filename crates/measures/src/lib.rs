//! What a reservoir remembers and computes, apart from any task. Equation numbers are those of
//! Hermans (2012); `docs/memory.md` gives the mathematics.

pub mod exact;
pub mod sampled;
pub mod sensitivity;

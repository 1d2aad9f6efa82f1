//! Decompositions, least squares and vector kernels. Every function runs on the calling thread.

mod activation;
pub mod exponential;
pub mod linalg;
pub mod matvec;
mod radius;
pub mod real;
pub mod regression;
pub mod simd;

pub use activation::Activation;
pub use radius::spectral_radius;

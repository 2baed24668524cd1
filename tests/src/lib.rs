//! Black-box tests, the fakes they need, and the demo.

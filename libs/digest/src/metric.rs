//! One figure, with what it is judged by.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Metric {
    /// Its name in JSON and for Prometheus. A charter's own metrics have none.
    pub key: Option<&'static str>,
    pub label: String,
    pub value: f64,
    /// The value as people read it.
    pub shown: String,
    /// The healthy range or the target, in words.
    pub aim: Option<String>,
    /// Absent where there is nothing to judge it by yet.
    pub healthy: Option<bool>,
    pub note: Option<String>,
    /// One figure a day, oldest first. A day that was not measured is a gap.
    pub trend: Vec<Option<f64>>,
}

//! `ganzoo compare`, and the reports.

mod browser;
mod datasets;
mod drawing;
mod fairness;
mod fixture;
mod ranking;
mod refusals;
mod running;
mod statistics;
mod verdicts;

//! `ganzoo compare`, and the reports.

mod browser;
mod drawing;
mod fixture;
mod ranking;
mod refusals;
mod running;
mod statistics;

//! Terms that teach the critic's classifier with unlabelled samples.

mod fixmatch;
mod iic;
mod migration;

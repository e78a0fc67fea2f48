//! One file for each command.

pub mod compare;
pub mod demo;
pub mod doctor;
pub mod export;
pub mod extract;
pub mod import;
pub mod init;
pub mod instrument;
pub mod manual;
pub mod models;
pub mod record;
pub mod report;
pub mod run;
pub mod sweep;
pub mod view;

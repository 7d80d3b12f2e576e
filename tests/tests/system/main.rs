//! Every test that needs a service. They are one program, so that they can share the services.
#![allow(clippy::unwrap_used)]

mod counting;
mod demo;
mod lifecycle;
mod outages;
mod postgres_ports;
mod publishing;
mod reading;
mod selections;
mod tracking;
mod visitors;

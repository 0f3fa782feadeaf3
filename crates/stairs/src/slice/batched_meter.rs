//! Reports the work of an inner loop to the meter, a batch at a time.

use std::ops::ControlFlow;

use stabcheck_sat::meter::{Limited, Meter};
use stabcheck_verdict::ResourceLimit;

const BATCH: usize = 1 << 18;

pub struct BatchedMeter<'a> {
    meter: &'a Meter<'a>,
    unreported: usize,
}

impl<'a> BatchedMeter<'a> {
    pub fn new(meter: &'a Meter<'a>) -> Self {
        Self { meter, unreported: 0 }
    }

    #[inline]
    pub fn add(&mut self, work: usize) -> ControlFlow<ResourceLimit> {
        self.unreported += work;
        if self.unreported < BATCH { ControlFlow::Continue(()) } else { flow(self.report()) }
    }

    pub fn report(&mut self) -> Limited<()> {
        self.meter.spend(std::mem::take(&mut self.unreported))
    }
}

pub fn flow(result: Limited<()>) -> ControlFlow<ResourceLimit> {
    result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

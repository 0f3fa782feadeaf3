mod enumeration;
mod instances;
mod naming;
mod reading;

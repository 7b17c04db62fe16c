mod guards;
mod members;
mod page;
mod play;
mod proxy;
mod restore;
pub mod site;
mod store;

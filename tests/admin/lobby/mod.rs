mod guards;
mod members;
mod page;
mod play;
mod proxy;
mod site;
mod store;

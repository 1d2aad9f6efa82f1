mod forecast;
mod generators;
mod protocols;

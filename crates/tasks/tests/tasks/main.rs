mod generators;
mod protocols;

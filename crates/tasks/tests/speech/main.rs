mod audio;
mod files;

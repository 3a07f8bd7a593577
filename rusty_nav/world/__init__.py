"""Map files, frames and poses, cell grids and ray casting."""

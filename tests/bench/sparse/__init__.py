"""The cases on sparse spaces and meshes."""

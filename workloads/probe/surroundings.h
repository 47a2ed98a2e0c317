// Fields of a placement record that describe the container's network and files.
#pragma once

// The TCP ports that other pods can reach, and those that only this pod can.
void print_listening_ports(void);

// The type and source of the file system that is mounted at this path.
void print_file_system(const char *path);

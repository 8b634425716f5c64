// Forks a process that decodes one trace with a library. Returns its id, or -1 and sets errno.
int tc_start_host(const char *library, int trace_fd, int messages_fd, int records_fd, int answers_fd);

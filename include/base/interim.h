/* Files that are of no use half made. If a signal ends the process, they are removed first. */
#pragma once

/* `path` is borrowed until it is forgotten. A signal that is ignored or handled stays so. */
void interim_watch(const char *path);
/* Takes the same pointer, or one that was never watched. */
void interim_forget(const char *path);

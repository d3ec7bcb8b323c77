// racer read|write ALLOWED FORBIDDEN: opens a path while another thread keeps changing it from one to the
// other. It prints what it reads, and how often an open succeeded.
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static char path[4096];

static void* swap_paths(void* paths) {
  for (unsigned turn = 0;; ++turn) {
    const char* next = ((char**)paths)[turn % 2];
    for (size_t i = 0; i <= strlen(next); ++i) ((volatile char*)path)[i] = next[i];
    for (volatile unsigned pause = turn % 997; pause > 0;) pause = pause - 1;
  }
  return NULL;
}

int main(int count, char** words) {
  if (count != 4) return 2;
  const int writes = strcmp(words[1], "write") == 0;
  pthread_t swapper = 0;
  pthread_create(&swapper, NULL, swap_paths, words + 2);
  int opened = 0;
  for (int round = 0; round < 20000; ++round) {
    const int file =
        open(path, writes ? O_WRONLY | O_CREAT : O_RDONLY | (round % 2 == 0 ? O_CREAT : 0), 0644);
    if (file < 0) continue;
    char text[16] = "";
    if ((writes ? write(file, "raced", 5) : read(file, text, sizeof text - 1)) > 0) ++opened;
    if (strstr(text, "secret") != NULL) puts(text);
    close(file);
  }
  printf("%d\n", opened);
  return 0;
}

// socket_racer OWN OTHER: serves OWN, and connects while another thread keeps changing the address from one
// to the other. It prints how often it got through.
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static struct sockaddr_un address = {AF_UNIX};

static void set_path(const char* path) {
  for (size_t i = 0; i <= strlen(path); ++i) ((volatile char*)address.sun_path)[i] = path[i];
}

static void* swap_addresses(void* paths) {
  for (unsigned turn = 0;; ++turn) {
    set_path(((char**)paths)[turn % 2]);
    for (volatile unsigned pause = turn % 997; pause > 0;) pause = pause - 1;
  }
  return NULL;
}

int main(int count, char** words) {
  if (count != 3) return 2;
  set_path(words[1]);
  const int server = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
  if (bind(server, (struct sockaddr*)&address, sizeof address) != 0 || listen(server, 8) != 0) return 1;
  pthread_t swapper = 0;
  pthread_create(&swapper, NULL, swap_addresses, words + 1);
  int made = 0;
  for (int i = 0; i < 2000; ++i) {
    const int client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);
    made += connect(client, (struct sockaddr*)&address, sizeof address) == 0;
    close(accept(server, NULL, NULL));
    close(client);
  }
  printf("%d\n", made);
  return 0;
}

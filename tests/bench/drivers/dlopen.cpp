// Loads each library named on the command line, and finds its entry.
#include <dlfcn.h>

int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* library = ::dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
    if (library == nullptr || ::dlsym(library, "tenon_module_entry") == nullptr) return 1;
  }
}

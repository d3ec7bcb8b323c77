int add(int a, int b) {
  return a - b;
}

int main() {
  return add(2, 3) == 5 ? 0 : 1;
}

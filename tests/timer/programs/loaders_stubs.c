/* The scenes of loaders.ml. dl_iterate_phdr holds the dynamic linker's lock while it calls back, as
 * it does for a C++ exception or a backtrace. */
#define _GNU_SOURCE 1
#include <caml/mlvalues.h>

#include <dlfcn.h>
#include <link.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* The timer samples every block of this size. */
enum { SAMPLED_BYTES = 16 << 20 };

static sem_t has_lock, may_go_on;
static void *volatile latest; /* keeps the compiler from dropping a block that nothing reads */

static void allocate(void) {
  void *const block = malloc(SAMPLED_BYTES);
  latest = block;
  free(block);
}

static int hold_lock(struct dl_phdr_info *object, size_t bytes, void *unused) {
  (void)object, (void)bytes, (void)unused;
  sem_post(&has_lock);
  sem_wait(&may_go_on);
  return 1;
}

static void *list_objects(void *unused) {
  dl_iterate_phdr(hold_lock, unused);
  return NULL;
}

static void while_listing(void (*action)(void)) {
  pthread_t thread;
  if (sem_init(&has_lock, 0, 0) != 0 || sem_init(&may_go_on, 0, 0) != 0 ||
      pthread_create(&thread, NULL, list_objects, NULL) != 0)
    abort();
  sem_wait(&has_lock);
  action();
  sem_post(&may_go_on);
  pthread_join(thread, NULL);
}

static void allocate_in_child(void) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(20);
    allocate();
    _exit(0);
  }
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    exit(1);
}

value fork_while_listing(value unit) {
  while_listing(allocate_in_child);
  return unit;
}

value allocate_while_listing(value unit) {
  alarm(20);
  while_listing(allocate);
  return unit;
}

static void *(*take)(size_t);
static void (*give_back)(void *);

value open_library(value path, value is_deep) {
  void *const library =
      dlopen(String_val(path), RTLD_LAZY | (Bool_val(is_deep) ? RTLD_DEEPBIND : 0));
  if (library == NULL)
    abort();
  *(void **)&take = dlsym(library, "take");
  *(void **)&give_back = dlsym(library, "give_back");
  return Val_unit;
}

/* The library has called malloc, but not yet free, when the timer next looks for new libraries. */
value take_and_give_back(value unit) {
  void *const block = take(1);
  allocate();
  give_back(block);
  return unit;
}

value take_much(value unit) {
  give_back(take(SAMPLED_BYTES));
  return unit;
}

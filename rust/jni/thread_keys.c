// Thread-local destructors stay registered on the JVM's threads, which outlive this library. build.rs routes them all
// through pthread keys, and this file records those keys so that JNI_OnUnload can delete them.
#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>

static atomic_bool is_created[PTHREAD_KEYS_MAX];

int __real_pthread_key_create(pthread_key_t *key, void (*destructor)(void *));
int __real_pthread_key_delete(pthread_key_t key);

[[gnu::visibility("hidden")]] int __wrap_pthread_key_create(pthread_key_t *key, void (*destructor)(void *)) {
    int error = __real_pthread_key_create(key, destructor);
    if (error == 0) {
        is_created[*key] = true;
    }
    return error;
}

[[gnu::visibility("hidden")]] int __wrap_pthread_key_delete(pthread_key_t key) {
    is_created[key] = false;
    return __real_pthread_key_delete(key);
}

[[gnu::visibility("hidden")]] void clove_delete_thread_keys() {
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        if (is_created[key]) {
            __wrap_pthread_key_delete(key);
        }
    }
}

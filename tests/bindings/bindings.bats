#!/usr/bin/env bats
# Real bindings under --stress. programs/ call most of each one's stubs, and have no finding but
# those suppressed here; bugs/ reduce each finding to a few lines.

load helpers

STALE='use-after-(move|free)'

@test "unix, str and threads" {
  uses unix,str,threads.posix
  passes use_system
}

@test "camlzip" {
  uses zip
  passes use_zip
}

@test "zarith" {
  uses zarith
  suppress ml_z_remove
  passes use_zarith
}

@test "zarith: Z.remove allocates before its pair is filled" {
  faults_of zarith 1.12
  latent uninitialised-field ml_z_remove zarith_remove
}

@test "cryptokit" {
  uses cryptokit
  suppress 'caml_blake*_init' caml_siphash_init caml_ghash_init caml_chacha20_cook_key
  passes use_cryptokit
}

@test "cryptokit: the BLAKE2b key is not a root" {
  faults_of cryptokit 1.18
  latent "$STALE" caml_blake2b_init cryptokit_keys blake2b
}

@test "cryptokit: nor are the keys of BLAKE2s, BLAKE3, SipHash and GHASH" {
  faults_of cryptokit 1.18
  for name in blake2s blake3 siphash ghash; do
    reports "native no-valgrind" "$STALE" "(caml_)?${name}_init" cryptokit_keys "$name"
  done
}

@test "cryptokit: nor is the counter of ChaCha20" {
  faults_of cryptokit 1.18
  reports "native no-valgrind" "$STALE" caml_chacha20_cook_key cryptokit_counter
}

@test "pcre" {
  uses pcre
  passes use_pcre
}

@test "pcre: the workspace is not a root when there is a callout" {
  faults_of pcre 7.5.0
  latent "$STALE" pcre_exec_stub0 pcre_workspace
}

@test "pcre: a regexp outlives its character tables" {
  faults_of pcre 7.5.0
  reports "native valgrind" memory-error pcre_compile_stub pcre_tables
}

@test "sqlite3" {
  uses sqlite3
  suppress 'caml_sqlite3_create_*function' 'caml_sqlite3_user_function_*'
  passes use_sqlite3
}

@test "sqlite3: defining a function stores stale copies of roots" {
  faults_of sqlite3 5.1.0
  latent "$STALE" caml_sqlite3_create_function sqlite3_functions scalar
  reports "native no-valgrind" "$STALE" caml_sqlite3_create_aggregate_function \
    sqlite3_functions aggregate
}

@test "sqlite3: an aggregate's accumulator lies past its context" {
  faults_of sqlite3 5.1.0
  suppress caml_sqlite3_create_aggregate_function
  reports "native valgrind" memory-error caml_sqlite3_user_function_step sqlite3_accumulator
}

@test "sqlite3: a deleted function can still be called" {
  faults_of sqlite3 5.1.0
  suppress caml_sqlite3_create_function
  reports "native valgrind" memory-error caml_sqlite3_user_function sqlite3_delete
}

@test "sqlite3: a backup has no block" {
  faults_of sqlite3 5.1.0
  reports "native valgrind" memory-error caml_sqlite3_backup_init sqlite3_backup
}

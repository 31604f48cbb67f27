(* Cryptokit 1.18: five stubs allocate a context and then read a key that is not a root. *)
open Cryptokit

let mac make key = hash_string (make key) "message"
let seal key = auth_transform_string (AEAD.aes_gcm ~iv:"twelve bytes" key Encrypt) "message"

let digest, key_length =
  match Sys.argv.(1) with
  | "blake2b" -> mac MAC.blake2b512, 32
  | "blake2s" -> mac MAC.blake2s256, 32
  | "blake3" -> mac MAC.blake3_256, 32
  | "siphash" -> mac MAC.siphash, 16
  | "ghash" -> seal, 16
  | other -> invalid_arg ("no such algorithm: " ^ other)

let () =
  let expected = digest (String.make key_length 'k') in
  Repeat.count_wrong (fun () ->
      let key = String.make key_length 'k' in
      digest key = expected && String.length key = key_length)

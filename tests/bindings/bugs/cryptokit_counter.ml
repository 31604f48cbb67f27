(* Cryptokit 1.18: caml_chacha20_cook_key allocates and then reads a counter that is not a root. *)
open Cryptokit

let encrypt ctr = transform_string (Cipher.chacha20 ~ctr (String.make 32 'k') Encrypt) "message"

let () =
  let expected = encrypt 5L in
  Repeat.count_wrong (fun () ->
      let ctr = Int64.of_string "5" in
      encrypt ctr = expected && ctr = 5L)

(* Cryptokit: every cipher, hash and MAC, public keys, compression and errors. *)
[@@@alert "-crypto"]

open Cryptokit
open Show

let lengths = [ 0; 67; 3000 ]
let hex label f = show label (fun () -> transform_string (Hexa.encode ()) (f ()))

let hashes () =
  Hash.[ "sha3", (fun () -> sha3 256); "keccak", (fun () -> keccak 512); "sha224", sha224;
         "sha256", sha256; "sha384", sha384; "sha512", sha512; "blake2b", blake2b512;
         "blake2s", blake2s256; "blake3", blake3_256; "ripemd160", ripemd160; "sha1", sha1;
         "md5", md5 ]
  |> List.iter (fun (label, make) ->
         List.iter (fun n -> hex label (fun () -> hash_string (make ()) (text n))) lengths)

let macs () =
  let pad = Padding._8000 in
  MAC.[ "hmac_sha1", hmac_sha1, 20; "hmac_sha256", hmac_sha256, 99; "hmac_sha512", hmac_sha512, 9;
        "blake2b", blake2b512, 64; "blake2s", blake2s256, 32; "blake3", blake3_256, 32;
        "cmac", (fun key -> aes_cmac key), 16; "des", (fun key -> des ~pad key), 8;
        "siphash", siphash, 16; "siphash128", siphash128, 16; "short key", siphash, 3 ]
  |> List.iter (fun (label, make, key) ->
         List.iter (fun n -> hex label (fun () -> hash_string (make (text key)) (text n))) lengths)

let ciphers () =
  let pad = Padding.length in
  Cipher.[ "aes128", (fun key -> aes ~pad key), 16;
           "aes192", (fun key -> aes ~mode:CTR ~pad key), 24;
           "aes256", (fun key -> aes ~mode:(CFB 4) ~pad key), 32;
           "des", (fun key -> des ~pad key), 8;
           "triple_des", (fun key -> triple_des ~pad key), 24; "arcfour", arcfour, 16;
           "blowfish", (fun key -> blowfish ~pad key), 16;
           "chacha20", (fun key -> chacha20 ~iv:(text 12) ~ctr:5L key), 32;
           "short key", (fun key -> aes key), 5 ]
  |> List.iter (fun (label, make, key) ->
         lengths |> List.iter (fun n ->
             words label (fun () ->
                 let secret = transform_string (make (text key) Cipher.Encrypt) (text n) in
                 let plain = transform_string (make (text key) Cipher.Decrypt) secret in
                 [ digest secret; string_of_bool (plain = text n) ])));
  hex "bad padding" (fun () -> transform_string (Cipher.aes ~pad (text 16) Decrypt) (text 32));
  AEAD.[ aes_gcm; chacha20_poly1305 ]
  |> List.iter (fun (make : ?header:string -> _) ->
         let make = make ~header:(text 20) ~iv:(text 12) (text 32) in
         let sealed = auth_transform_string (make AEAD.Encrypt) (text 70) in
         [ sealed; text 86 ]
         |> List.iter (fun input ->
                show "open" (fun () -> option (auth_check_transform_string (make Decrypt) input))))

let public_keys () =
  let rng = Random.pseudo_rng (text 32) in
  let key = RSA.new_key ~rng ~e:65537 256 in
  hex "rsa" (fun () -> RSA.decrypt_CRT key (RSA.encrypt key (text 20)));
  hex "signature" (fun () -> RSA.unwrap_signature key (RSA.sign key (text 20)));
  hex "too long" (fun () -> RSA.encrypt key (text 99));
  RSA.wipe_key key;
  let group = DH.new_parameters ~rng ~privlen:64 128 in
  let ours = DH.private_secret ~rng group in
  let theirs = DH.private_secret ~rng group in
  hex "shared" (fun () -> DH.shared_secret group ours (DH.message group theirs))

(* Whether these exist depends on the machine, and on the processor that Valgrind presents. *)
let entropy () =
  Random.[ system_rng; hardware_rng ]
  |> List.iter (fun make ->
         match make () with
         | rng -> ignore (Random.string rng 21); rng#wipe
         | exception Error No_entropy_source -> ())

let compression () =
  lengths |> List.iter (fun n ->
      bool "zlib" (fun () ->
          transform_string (compose (Zlib.compress ()) (Zlib.uncompress ())) (text n) = text n));
  [ (fun () -> Zlib.compress ~level:42 ());
    (fun () -> Zlib.uncompress ~expect_zlib_header:true ()) ]
  |> List.iter (fun make ->
         show "bad zlib" (fun () ->
             try transform_string (make ()) (text 50)
             with Error (Compression_error (where, why)) -> where ^ ": " ^ why))

let () =
  List.iter (fun part -> part ()) [ hashes; macs; ciphers; public_keys; entropy; compression ];
  Gc.full_major ()

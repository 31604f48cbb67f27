(* usage: libc_calls CALL heap|own|beyond
   Makes a call of libc without the runtime lock: on the heap, on C memory, or beyond the latter. *)
external call : string -> bytes -> int -> int = "call_libc"

let () =
  let place = match Sys.argv.(2) with "heap" -> 0 | "own" -> 1 | _ -> 2 in
  print_int (call Sys.argv.(1) (Bytes.of_string "/dev/zero") place)

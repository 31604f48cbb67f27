external version : unit -> int * int * int = "make_version_triple"

let () =
  let major, minor, _ = version () in
  Printf.printf "version %d.%d\n" major minor

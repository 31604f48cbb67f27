(* Usage: buffers sparse|queue|filled|exhaust. Large buffers, mostly with only the start written. *)
let buffer bytes =
  let contents = Bytes.create bytes in
  Bytes.set contents 0 'x';
  contents

let () =
  let kept = ref [] in
  match Sys.argv.(1) with
  | "sparse" ->
      kept := List.init 2000 (fun _ -> buffer 200_000);
      Printf.printf "%d buffers\n" (List.length !kept);
      Printf.eprintf "resident_kib=%d\n" (Process.kib "VmRSS");
      ignore (Sys.opaque_identity !kept)
  | "queue" ->
      let before_kib = Process.kib "VmRSS" and queue = Queue.create () in
      for _ = 1 to 100_000 do
        Queue.add (buffer 65536) queue;
        if Queue.length queue > 1000 then ignore (Queue.pop queue)
      done;
      Printf.printf "%d buffers\n" (Queue.length queue);
      Printf.eprintf "added_kib=%d\n" (Process.kib "VmHWM" - before_kib)
  | "filled" ->
      for _ = 1 to 12 do
        let contents = Bytes.create (40 lsl 20) in
        Gc.full_major ();
        Bytes.fill contents 0 (Bytes.length contents) 'x'
      done;
      print_endline "filled";
      Printf.eprintf "peak_kib=%d\n" (Process.kib "VmHWM")
  | _ -> (
      try
        while true do
          kept := buffer 3000 :: !kept
        done
      with Out_of_memory ->
        close_out (open_out "/dev/null");
        print_endline "the handler opened a channel")

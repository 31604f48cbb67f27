(* Usage: conduct ACTION ARG... Starts, ends and fails in the ways that `treealloc check` must pass
   on or notice. *)

external overflow : unit -> unit = "conduct_overflow"
external misread : unit -> int = "conduct_misread"
external misread_and_vanish : unit -> unit = "conduct_misread_and_vanish"
external unshare_pids : unit -> unit = "conduct_unshare_pids"

let in_child action =
  if Unix.fork () = 0 then (action (); exit 0) else ignore (Unix.wait ())

let as_pid_1 action = in_child (fun () -> unshare_pids (); in_child action)

let fault () =
  overflow ();
  Gc.full_major ()

let () =
  match List.tl (Array.to_list Sys.argv) with
  | "echo" :: words ->
    print_endline (String.concat "|" (read_line () :: words));
    prerr_endline "to stderr"
  | [ "getenv"; name ] -> print_endline (Sys.getenv name)
  | [ "exit"; status ] -> exit (int_of_string status)
  | [ "abort" ] -> Unix.kill (Unix.getpid ()) Sys.sigabrt
  | [ "wait"; ready ] ->
    List.iter
      (fun (signal, status) -> Sys.set_signal signal (Signal_handle (fun _ -> exit status)))
      [ (Sys.sigterm, 41); (Sys.sighup, 42) ];
    let channel = open_out ready in
    Printf.fprintf channel "%d\n" (Unix.getpid ());
    close_out channel;
    for _ = 1 to 2400 do Unix.sleepf 0.05 done
  | [ "fault" ] -> fault ()
  | [ "child" ] ->
    if Unix.fork () = 0 then fault () else (ignore (Unix.wait ()); print_endline "parent done")
  | [ "misread" ] ->
    ignore (misread ());
    Gc.full_major ();
    print_endline "went on"
  | [ "vanish" ] -> misread_and_vanish ()
  | [ "namesakes" ] -> as_pid_1 misread_and_vanish; as_pid_1 ignore
  | _ -> invalid_arg "unknown action"

(* OCaml's own unix, str and threads libraries, on local files, pipes and socket pairs. *)
open Unix
open Show

let quietly label f = unit label (fun () -> ignore (f ()))
let put fd data = ignore (write_substring fd data 0 (String.length data))

let get fd =
  let buffer = Bytes.create 100 in
  Bytes.sub_string buffer 0 (read fd buffer 0 100)

let files () =
  let fd = openfile (fresh "a") [ O_RDWR; O_CREAT; O_CLOEXEC ] 0o600 in
  put fd (text 70000);
  int "single_write" (fun () -> single_write_substring fd (text 9) 0 9);
  int "lseek" (fun () -> lseek fd 5 SEEK_SET + Int64.to_int (LargeFile.lseek fd 5L SEEK_CUR));
  show "read" (fun () -> get fd);
  ftruncate fd 900; LargeFile.ftruncate fd 800L;
  truncate (fresh "a") 700; LargeFile.truncate (fresh "a") 600L;
  fsync fd; fchmod fd 0o640; chmod (fresh "a") 0o600; utimes (fresh "a") 1e6 2e6;
  fchown fd (-1) (-1); chown (fresh "a") (-1) (-1); access (fresh "a") [ R_OK; W_OK ];
  lockf fd F_LOCK 0; lockf fd F_ULOCK 0;
  link (fresh "a") (fresh "b"); rename (fresh "b") (fresh "c"); symlink (fresh "a") (fresh "d");
  mkfifo (fresh "e") 0o600;
  words "links" (fun () -> [ readlink (fresh "d"); Filename.basename (realpath (fresh "d")) ]);
  [ stat (fresh "d"); lstat (fresh "d"); fstat fd ]
  |> List.iter (fun s -> Printf.printf "%d %o %d\n" s.st_size s.st_perm s.st_nlink);
  LargeFile.[ stat (fresh "d"); lstat (fresh "d"); fstat fd ]
  |> List.iter (fun s -> Printf.printf "%Ld\n" s.LargeFile.st_size);
  let map size = map_file fd Bigarray.char Bigarray.c_layout false (Array.make 2 size) in
  let mapped = map 20 in
  Printf.printf "%c %b %b\n" (Bigarray.Genarray.get mapped [| 3; 4 |]) (isatty fd) (has_symlink ());
  quietly "bad map" (fun () -> map (-1));
  quietly "tcgetattr" (fun () -> tcgetattr fd);
  [ tcdrain; (fun fd -> tcflow fd TCOON); (fun fd -> tcflush fd TCIFLUSH);
    (fun fd -> tcsendbreak fd 0); close; close ]
  |> List.iter (fun f -> unit "on a file" (fun () -> f fd));
  let folder = opendir (fresh ".") in
  let rec entries () =
    match readdir folder with x -> x :: entries () | exception End_of_file -> []
  in
  let names = List.sort compare (entries ()) in
  words "entries" (fun () -> names);
  rewinddir folder; closedir folder;
  show "closed" (fun () -> readdir folder);
  List.iter (fun name -> unit "unlink" (fun () -> unlink name)) names;
  [ rmdir; chdir; (fun name -> ignore (stat name)); (fun name -> ignore (opendir name));
    (fun name -> ignore (readlink name)); (fun name -> ignore (openfile name [] 0));
    (fun name -> rename name name); (fun name -> execv name [| name |]);
    (fun name -> execve name [| name |] [| name |]); (fun name -> execvp name [| name |]);
    (fun name -> execvpe name [| name |] [| name |]) ]
  |> List.iter (fun f ->
         List.iter (fun name -> unit "absent" (fun () -> f (fresh name))) [ "./none"; "nul\000" ])

let pipes () =
  let source, sink = pipe () in
  set_nonblock source;
  show "empty" (fun () -> get source);
  clear_nonblock source; set_close_on_exec sink; clear_close_on_exec sink;
  let copy = dup sink in
  dup2 sink copy;
  let channel = out_channel_of_descr copy in
  output_string channel (text 9 ^ "\n"); close_out channel;
  let readable, writable, _ = select [ source ] [ sink ] [ source ] 1. in
  Printf.printf "%d %d\n" (List.length readable) (List.length writable);
  show "line" (fun () -> input_line (in_channel_of_descr source));
  close source; close sink

let sockets () =
  let left, right = socketpair PF_UNIX SOCK_DGRAM 0 and buffer = Bytes.create 20 in
  for length = 3 to 4 do ignore (send_substring left (text length) 0 length []) done;
  int "recv" (fun () -> recv right buffer 0 20 [ MSG_PEEK ]);
  int "recvfrom" (fun () -> fst (recvfrom right buffer 0 20 []));
  bool "names" (fun () -> getsockname left = getpeername right);
  setsockopt left SO_KEEPALIVE true; setsockopt_int left SO_SNDBUF 8192;
  setsockopt_optint left SO_LINGER (Some 2); setsockopt_float left SO_RCVTIMEO 2.;
  Printf.printf "%b %d %b %g %b\n" (getsockopt left SO_KEEPALIVE) (getsockopt_int left SO_SNDBUF)
    (getsockopt_optint left SO_LINGER = Some 2) (getsockopt_float left SO_RCVTIMEO)
    (getsockopt_error left = None);
  unit "listen" (fun () -> listen left 1);
  quietly "accept" (fun () -> accept left);
  shutdown left SHUTDOWN_ALL; close left; close right;
  [ "127.0.0.1"; "::1"; "no address" ]
  |> List.iter (fun a ->
         show "parse" (fun () -> string_of_inet_addr (inet_addr_of_string (fresh a))))

let ended label (_, status) =
  match status with
  | WEXITED n -> Printf.printf "%s: exit %d\n" label n
  | WSIGNALED n | WSTOPPED n -> Printf.printf "%s: signal %d\n" label n

let processes () =
  putenv (fresh "GREETING") (text 5);
  [ environment; unsafe_environment ]
  |> List.iter (fun f -> bool "environment" (fun () -> Array.mem ("GREETING=" ^ text 5) (f ())));
  let child = open_process_in (fresh "echo $GREETING; exit 3") in
  show "child" (fun () -> input_line child);
  ended "shell" (0, close_process_in child);
  flush_all ();
  if fork () = 0 then _exit 4;
  ended "fork" (wait ());
  quietly "no child" (fun () -> waitpid [ WNOHANG ] (-1));
  quietly "ids" (fun () -> getpid (), getppid (), getuid (), geteuid (), getgid (), getegid ());
  quietly "state" (fun () -> getgroups (), gethostname (), nice 0, umask (umask 0o22));
  show "message" (fun () -> error_message ENOENT)

let clocks () =
  quietly "now" (fun () -> time (), gettimeofday (), times (), sleepf 0.001, alarm 0);
  Printf.printf "%d %.0f\n" (gmtime 1e9).tm_yday (fst (mktime (localtime 1e9)));
  quietly "too late" (fun () -> gmtime 1e18);
  let stopped = setitimer ITIMER_REAL { it_interval = 0.; it_value = 0. } in
  bool "timer" (fun () -> getitimer ITIMER_REAL = stopped)

let signals () =
  let seen = ref [] in
  Sys.set_signal Sys.sigusr1 (Signal_handle (fun _ -> seen := text 3 :: !seen));
  let before = sigprocmask SIG_BLOCK [ Sys.sigusr1; Sys.sigusr2 ] in
  List.iter (kill (getpid ())) [ Sys.sigusr1; Sys.sigusr2 ];
  int "pending" (fun () -> List.length (sigpending ()));
  bool "waited" (fun () -> Thread.wait_signal [ Sys.sigusr2 ] = Sys.sigusr2);
  sigsuspend before;
  int "mask" (fun () -> List.length (Thread.sigmask SIG_SETMASK before));
  words "handled" (fun () -> !seen)

let strings () =
  let rex = Str.regexp (fresh "\\([a-z]+\\)=\\([0-9]*\\)") and subject () = fresh "a=1, bc=22" in
  bool "match" (fun () -> Str.string_match rex (subject ()) 0);
  bool "partial" (fun () -> Str.string_partial_match rex (text 3) 0);
  int "backward" (fun () -> Str.search_backward rex (subject ()) 9);
  int "not found" (fun () -> Str.search_forward rex (text 40) 0);
  int "bad start" (fun () -> Str.search_forward rex (text 4) 9);
  [ "\\2:\\1"; "\\7"; "\\" ]
  |> List.iter (fun t -> show "replace" (fun () -> Str.global_replace rex (fresh t) (subject ())));
  show "substitute" (fun () -> Str.global_substitute rex (Str.matched_group 2) (subject ()));
  bool "backtrack" (fun () -> Str.string_match (Str.regexp "\\(.\\)*=") (text 3000) 0)

let threads () =
  let lock = Mutex.create () and changed = Condition.create () and turn = ref 0 and log = ref [] in
  let source, sink = pipe () and channel = Event.new_channel () in
  let worker rank =
    Mutex.lock lock;
    while !turn <> rank do Condition.wait changed lock done;
    log := text (rank + 1) :: !log;
    incr turn;
    Condition.broadcast changed;
    Mutex.unlock lock;
    Thread.yield ();
    if rank = 0 then Event.sync (Event.send channel (get source));
    if rank = 1 then Thread.exit ()
  in
  let workers = List.map (Thread.create worker) [ 3; 2; 1; 0 ] in
  Thread.delay 0.01;
  put sink (text 30);
  show "event" (fun () -> Event.sync (Event.receive channel));
  List.iter Thread.join workers;
  words "turns" (fun () -> !log);
  int "self" (fun () -> Thread.id (Thread.self ()));
  bool "try_lock" (fun () -> Mutex.try_lock lock);
  unit "relock" (fun () -> Mutex.lock lock);
  Mutex.unlock lock;
  unit "unlock twice" (fun () -> Mutex.unlock lock)

let () =
  mkdir (path "system") 0o700;
  chdir (path "system");
  List.iter (fun part -> part ())
    [ files; pipes; sockets; processes; clocks; signals; strings; threads ];
  rmdir (getcwd ());
  Gc.full_major ()

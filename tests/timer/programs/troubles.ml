(* Usage: troubles SCENE. In each scene one function starts the collector's work or holds memory,
   beside another that allocates more and is innocent. *)
type owner
external silent_owner : int -> owner = "make_silent_owner"
external honest_owner : int -> owner = "make_honest_owner"
external take_and_free : int -> unit = "take_and_free"

let use value = ignore (Sys.opaque_identity value)
let[@inline never] innocent cells = use (List.init cells (fun i -> (i, i)))

let repeat count action =
  for i = 1 to count do
    innocent 200;
    use (action i)
  done

(* The calls of Gc are not tail calls, which would hide their callers. *)
let[@inline never] minor _ = Some (Gc.minor ())
let[@inline never] major _ = Some (Gc.major ())
let[@inline never] full_major _ = Some (Gc.full_major ())
let[@inline never] compact _ = Some (Gc.compact ())
let[@inline never] stat _ = Some (Gc.stat ())
let[@inline never] young_row i = Some (Array.make 300 (ref i))
let[@inline never] buffer _ = Some (Bytes.create 200_000)
let[@inline never] scratch _ = Some Bigarray.(Array1.create char c_layout 500_000)
let[@inline never] silent _ = Some (silent_owner 100_000)
let[@inline never] honest _ = Some (honest_owner 100_000)
let[@inline never] brief _ = Some (take_and_free 100_000)

let kept = Queue.create ()
let[@inline never] leak i = Queue.add (Array.make 200 i) kept

let bounded i =
  leak i;
  if i > 2_000 then use (Queue.pop kept)

let[@inline never] glyph _ = Some (Bytes.create 16_000)

(* Nothing else holds the keys, but Weak.get marks each one that it fetches. *)
let weak visit () =
  let keys = Weak.create 3_001 and table = Array.init 200_000 string_of_int in
  repeat 3_000 (fun i ->
      Weak.set keys i (glyph i);
      for j = 0 to i do visit keys j done);
  use table

let () =
  let calls count action () = repeat count action in
  List.assoc Sys.argv.(1)
    [ ("minor", calls 300 minor); ("major", calls 10 major); ("full_major", calls 10 full_major);
      ("compact", calls 10 compact); ("stat", calls 10 stat); ("young_row", calls 300 young_row);
      ("buffer", calls 300 buffer); ("scratch", calls 300 scratch);
      ("honest", calls 600 honest); ("brief", calls 600 brief);
      ("silent", fun () -> for i = 1 to 600 do use (silent i) done);
      ("leak", calls 20_000 leak); ("bounded", calls 20_000 bounded);
      ("fetched", weak (fun keys i -> use (Weak.get keys i)));
      ("checked", weak (fun keys i -> use (Weak.check keys i))) ]
    ()

# Draws curve.svg, with a panel for each word of the variable `panels`. Panel N comes from curveN.dat,
# which has a data set for each line: its name, then rows of peak RSS in MB, CPU time in seconds and
# space_overhead. The background is opaque so that the text shows on a dark page.
count = words(panels)
columns = count > 1 ? 2 : 1
rows = (count + 1) / 2
set terminal svg size 480 * columns, 30 + 320 * rows font "sans-serif,13" background "white" noenhanced
set output "curve.svg"
stats "curve1.dat" using 1 nooutput
set xlabel "Peak RSS (MB)"
set ylabel "CPU time (s)"
set yrange [0:*]
set offsets graph 0.08, graph 0.08, graph 0.15, 0
set border 3
set tics nomirror
set grid linecolor "#cccccc"
set key bottom left
colour(i) = word("#c25400 #0066aa #666666", i + 1)
side(i) = i == 1 ? -1 : 1
dash(i) = i == 2 ? 2 : 1
set multiplot layout rows, columns title "Time against memory, with each point's space_overhead"
do for [panel = 1:count] {
  data = sprintf("curve%d.dat", panel)
  set title word(panels, panel)
  plot for [i = 0:STATS_blocks - 1] data index i using 1:2 with linespoints linewidth 2 \
         dashtype dash(i) pointtype (5 + 2 * i) linecolor rgb colour(i) title columnheader(1), \
       for [i = 0:STATS_blocks - 1] data index i using 1:2:3 with labels offset 0,side(i) \
         textcolor rgb colour(i) notitle
}
unset multiplot

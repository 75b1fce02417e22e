// A memory pressure snapshot for .NET, on gpudibs's C interface.

using System.Runtime.InteropServices;

try
{
    var snapshot = MemoryPressureSnapshot.Capture(args.FirstOrDefault("cuda:0"));
    Console.WriteLine(snapshot);
    if (snapshot.IsBelowFreeRatio(0.2)) Console.WriteLine($"shedding load on {snapshot.Name}");
    return 0;
}
catch (InvalidOperationException error)
{
    Console.Error.WriteLine(error.Message);
    return 1;
}

record MemoryPressureSnapshot(int DeviceOrdinal, ulong FreeBytes, ulong TotalBytes, string Name)
{
    public double FreeRatio => TotalBytes == 0 ? 0 : (double)FreeBytes / TotalBytes;

    public bool IsBelowFreeRatio(double minimum) => FreeRatio < minimum;

    public override string ToString() =>
        $"Device={DeviceOrdinal} Free={FreeBytes} Total={TotalBytes} FreeRatio={FreeRatio:F3}";

    public static MemoryPressureSnapshot Capture(string device)
    {
        var read = new Pressure { Size = (nuint)Marshal.SizeOf<Pressure>() };
        if (gpudibs_memory_pressure(device, ref read, out var error) == 0)
            return new(read.Ordinal, read.FreeBytes, read.TotalBytes, read.Name);
        var cause = Marshal.PtrToStringUTF8(gpudibs_error_cause(error));
        gpudibs_error_free(error);
        throw new InvalidOperationException(cause);
    }

    [StructLayout(LayoutKind.Sequential)]
    struct Pressure
    {
        public nuint Size;
        public ulong FreeBytes, TotalBytes;
        public int Ordinal, Major, Minor, Multiprocessors;
        [MarshalAs(UnmanagedType.ByValTStr, SizeConst = 96)] public string Name;
    }

    [DllImport("gpudibs_c")]
    static extern int gpudibs_memory_pressure(string device, ref Pressure pressure, out nint error);

    [DllImport("gpudibs_c")]
    static extern nint gpudibs_error_cause(nint error);

    [DllImport("gpudibs_c")]
    static extern void gpudibs_error_free(nint error);
}
